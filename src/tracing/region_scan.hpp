#pragma once

#include "os/mapped_vector.hpp"
#include "spaces/space.hpp"
#include "threads/worker_pool.hpp"
#include "tracing/interrupt.hpp"

namespace tenure::detail {

/// Visits every slot in a list of regions while the program runs, in as many rounds as it takes.
/// No mutator allocates in those regions, and none of their objects moves or is freed meanwhile.
class RegionScan {
public:
    explicit RegionScan(HeapMemory& memory) : memory_{memory} {}

    /// Drops what is left, and lists the regions for which `wanted(kind)` holds.
    template <class Wanted>
    void restart(Wanted&& wanted) {
        clear();
        for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
            const RegionKind kind = memory_.regions.kind(region);
            if (wanted(kind) && is_walkable(kind)) {
                const Span span = memory_.regions[region].span;
                pieces_.push_back({region, {}, span.start, span.end});
            } else if (wanted(kind) && kind == RegionKind::humongous) {
                list_humongous(region);
            }
        }
    }

    void clear() { pieces_.clear(); }
    [[nodiscard]] bool empty() const { return pieces_.empty(); }

    /// One worker's part of a round. Calls `visit(Slot)` for each slot, and `passed(region)` after
    /// each region that is not humongous.
    template <class Visit, class Passed>
    void work(const Interrupt& interrupt, Visit&& visit, Passed&& passed) {
        for (std::size_t index = next_.claim(); index < pieces_.size(); index = next_.claim()) {
            for (Piece& piece = pieces_[index]; !piece.is_done();) {
                if (piece.humongous) {
                    scan_elements(piece, visit);
                } else if (scan_objects(piece, visit); piece.is_done()) {
                    passed(piece.region);
                }
                if (interrupt()) {
                    return;
                }
            }
        }
    }

    /// After the workers have returned. Says whether the scan is complete.
    bool end_round() {
        pieces_.erase_if([](const Piece& piece) { return piece.is_done(); });
        next_.reset();
        return empty();
    }

private:
    static constexpr std::size_t step_bytes = 16 * kib;

    /// What is left of a region, in addresses, or of a part of a humongous object, in elements.
    struct Piece {
        [[nodiscard]] bool is_done() const { return from >= to; }

        std::size_t region;
        Object humongous;
        std::size_t from;
        std::size_t to;
    };

    // An object without elements counts as having one, so that its fields get a piece.
    void list_humongous(std::size_t region) {
        const Object object = memory_.regions.humongous_object(region);
        if (!object.has_references()) {
            return;
        }
        const Layout& layout = object.layout();
        const bool is_array = layout.shape >= Layout::Shape::reference_array;
        const std::size_t count = is_array ? std::max<std::size_t>(object.length(), 1) : 1;
        const std::size_t stride = is_array ? 1 + mib / layout.element_bytes : 1;
        for (std::size_t first = 0; first < count; first += stride) {
            pieces_.push_back({region, object, first, std::min(count, first + stride)});
        }
    }

    template <class Visit>
    static void scan_objects(Piece& piece, Visit& visit) {
        Address start = piece.from;
        for (const Address end = std::min(piece.to, start + step_bytes); start < end;
             start += chunk_bytes(start)) {
            __builtin_prefetch(pointer_to(start + kib));
            Object::starting_at(start).layout().note_instance();
            Object::starting_at(start).for_each_slot(visit);
        }
        piece.from = start;
    }

    template <class Visit>
    static void scan_elements(Piece& piece, Visit& visit) {
        const Object object = piece.humongous;
        const Layout& layout = object.layout();
        const std::size_t first = std::exchange(piece.from, piece.to);
        if (first == 0) {
            object.for_each_field_slot(layout, visit);
        }
        if (layout.shape >= Layout::Shape::reference_array) {
            piece.from = std::min(piece.to, first + 1 + step_bytes / layout.element_bytes);
            object.for_each_element_slot(layout, first, std::min(piece.from, object.length()),
                                         visit);
        }
    }

    HeapMemory& memory_;
    MappedVector<Piece> pieces_;
    WorkCounter next_;
};

} // namespace tenure::detail
