#pragma once

#include "os/mapped_vector.hpp"
#include "spaces/space.hpp"
#include "tracing/interrupt.hpp"

namespace tenure::detail {

/// Visits every slot in a list of regions while the program runs, in as many steps as it takes.
/// No mutator allocates in those regions, and none of their objects moves or is freed meanwhile.
class RegionScan {
public:
    explicit RegionScan(HeapMemory& memory) : memory_{memory} {}

    /// Drops what is left, and lists the regions for which `wanted(kind)` holds.
    template <class Wanted>
    void restart(Wanted&& wanted) {
        clear();
        const Regions& regions = memory_.regions;
        for (std::size_t region = regions.high_water(); region-- > 0;) {
            const RegionKind kind = regions.kind(region);
            if (wanted(kind) &&
                (is_walkable(kind) || (kind == RegionKind::humongous &&
                                       regions.humongous_object(region).has_references()))) {
                regions_.push_back(region);
            }
        }
    }

    void clear() {
        regions_.clear();
        done_ = 0;
    }

    /// Calls `visit(Slot)` for each slot and `passed(region)` after each region. Returns false if
    /// it was interrupted.
    template <class Visit, class Passed>
    bool run(const Interrupt& interrupt, Visit&& visit, Passed&& passed) {
        while (!regions_.empty()) {
            const std::size_t region = regions_[regions_.size() - 1];
            const bool whole = memory_.regions.kind(region) == RegionKind::humongous
                                   ? scan_humongous(region, visit)
                                   : scan_objects(region, visit);
            if (whole) {
                done_ = 0;
                passed(regions_.pop_back());
            }
            if (interrupt()) {
                break;
            }
        }
        return regions_.empty();
    }

private:
    static constexpr std::size_t step_bytes = 16 * kib;

    template <class Visit>
    bool scan_objects(std::size_t region, Visit& visit) {
        const Span span = memory_.regions[region].span;
        Address start = span.start + done_;
        for (const Address end = std::min(span.end, start + step_bytes); start < end;
             start += cell_bytes(start)) {
            __builtin_prefetch(pointer_to(start + kib));
            Object::starting_at(start).layout().note_instance();
            Object::starting_at(start).for_each_slot(visit);
        }
        done_ = start - span.start;
        return start == span.end;
    }

    template <class Visit>
    bool scan_humongous(std::size_t region, Visit& visit) {
        const Object object = memory_.regions.humongous_object(region);
        const Layout& layout = object.layout();
        if (done_ == 0) {
            object.for_each_field_slot(layout, visit);
        }
        if (layout.shape < Layout::Shape::reference_array) {
            return true;
        }
        const std::size_t first = done_;
        done_ = std::min(object.length(), first + 1 + step_bytes / layout.element_bytes);
        object.for_each_element_slot(layout, first, done_, visit);
        return done_ == object.length();
    }

    HeapMemory& memory_;
    MappedVector<std::size_t> regions_;
    std::size_t done_ = 0; ///< of the last region: bytes, or elements of a humongous array
};

} // namespace tenure::detail
