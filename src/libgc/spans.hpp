#pragma once

#include "blocks/zone.hpp"
#include "libgc/arena.hpp"
#include "libgc/kinds.hpp"

namespace tenure::detail::libgc {

/// Word by word, since a marker may be reading the object.
inline void clear_words(Address start, std::size_t bytes) {
    using Pair = Address __attribute__((vector_size(granule_bytes)));
    for (Address at = start; at < start + bytes; at += granule_bytes) {
        *pointer_to<volatile Pair>(at) = Pair{};
    }
}

/// Slots of one span that have just been taken. They hold whatever they held before, unless their
/// kind is self-describing.
struct Claim {
    [[nodiscard]] std::size_t bytes() const { return count * object_bytes; }

    /// In address order.
    template <class Visit>
    void for_each_object(Visit visit) const {
        for (std::size_t word = first_word; word < end_word; ++word) {
            const Address base = start + word * 64 * object_bytes;
            for (std::uint64_t bits = slots[word]; bits != 0; bits &= bits - 1) {
                visit(base + static_cast<std::size_t>(std::countr_zero(bits)) * object_bytes);
            }
        }
    }

    std::size_t count = 0;
    Address start = 0; ///< of the span
    std::size_t object_bytes = 0;
    Span stale; ///< of a large object: the part that may not be zero
    std::size_t first_word = 0;
    std::size_t end_word = 0;
    SpanBitmap slots{};
};

/// Makes spans from the zones' blocks, hands out their slots, and counts the bytes in use.
class Spans {
public:
    Spans(const ArenaView& arena, bool uses_huge_pages);

    /// Takes at least one slot and about `most_bytes` for objects of `bytes`. The claim is empty if
    /// that would commit more than `growth_bytes` of new memory.
    void claim(unsigned kind, std::size_t bytes, std::size_t most_bytes, std::size_t growth_bytes,
               Claim& claim);

    /// For GC_free. While a marker may be reading a large object, its blocks wait for the sweep.
    void give_back(const Place& place, bool is_marking);

    void count_allocation(std::size_t bytes) {
        store_relaxed(allocated_bytes_, allocated_bytes_ + bytes);
    }

    /// Starts a full marking: every collectable object becomes white.
    void whiten(BlockIndex span);
    void forget_marked_bytes() { marked_bytes_ = 0; }

    /// Ends a marking that has found `bytes`. From now on, a span must be swept before it is used.
    void end_marking(std::size_t bytes);
    [[nodiscard]] bool is_swept(BlockIndex span) const {
        return arena_.state(span).sweep_parity == sweep_parity_;
    }
    /// For a span whose dead slots have been freed: lists it, or frees it whole.
    void note_swept(BlockIndex span);

    /// Gives about `bytes` of free blocks back to the system, and returns how much it did.
    std::size_t release(std::size_t bytes);

    /// Calls `visit(first_block)` for each span.
    template <class Visit>
    void for_each(Visit visit) const {
        for (const Zone& zone : zones_) {
            for (BlockIndex block = zone.first(), last = zone.end(); block < last;) {
                if (arena_.format(block).granules == 0) {
                    ++block;
                } else {
                    visit(std::exchange(block, block + arena_.state(block).blocks));
                }
            }
        }
    }

    [[nodiscard]] const Zone& scanned_zone() const { return zones_[0]; }
    [[nodiscard]] const std::array<Zone, 2>& zones() const { return zones_; }

    // Statistics, which other threads may read.
    /// In objects that no marking has found dead, and in the threads' free lists.
    [[nodiscard]] std::size_t used_bytes() const { return load_relaxed(used_bytes_); }
    [[nodiscard]] std::size_t allocated_bytes() const { return load_relaxed(allocated_bytes_); }
    [[nodiscard]] std::size_t committed_bytes() const {
        return zones_[0].committed_bytes() + zones_[1].committed_bytes();
    }
    [[nodiscard]] std::size_t touched_bytes() const {
        return zones_[0].touched_bytes() + zones_[1].touched_bytes();
    }
    /// Committed, in free blocks.
    [[nodiscard]] std::size_t spare_bytes() const {
        return zones_[0].spare_bytes() + zones_[1].spare_bytes();
    }

private:
    /// First in, first out, so that a sweep's spans are used in address order.
    struct SpanList {
        SpanState* head = nullptr;
        SpanState* tail = nullptr;
    };

    Zone& zone_for(unsigned kind) { return zones_[kinds[kind].has_pointers() ? 0 : 1]; }
    SpanState* create(unsigned kind, std::size_t bytes, std::size_t growth_bytes, Span& stale);
    void destroy(BlockIndex span);
    void list(BlockIndex span);
    void choose_slots(BlockIndex span, std::size_t most, Claim& claim) const;
    void take_slots(BlockIndex span, Claim& claim);

    const ArenaView& arena_;
    std::array<Zone, 2> zones_;
    std::array<std::array<SpanList, size_class_count>, kind_count> with_room_{};
    bool sweep_parity_ = false;
    std::size_t used_bytes_ = 0;
    std::size_t allocated_bytes_ = 0;
    std::size_t marked_bytes_ = 0; ///< by the markings since the last full one began
    std::size_t uncollectable_bytes_ = 0;
};

} // namespace tenure::detail::libgc
