#pragma once

#include "roots/conservative.hpp"
#include "spaces/heap_memory.hpp"

namespace tenure::detail {

/// Where each marked object goes when regions slide together, in address order, around pins.
///
/// The objects that begin in one 512-byte block form a group, which moves as one or, if it has a
/// pinned object, stays. One table entry for each block and a count of mark bits then give any new
/// address without touching the heap, so objects are updated and moved in a single pass.
class SlidePlan {
public:
    /// What becomes of one sliding region.
    struct Step {
        std::size_t region = 0;
        std::size_t first_destination = 0; ///< the steps whose regions receive its objects
        std::size_t last_destination = 0;
        bool filled = false; ///< objects were placed in it; if not, it holds at most pinned groups
        std::size_t used = 0;
    };

    explicit SlidePlan(HeapMemory& memory);

    /// `regions` and `pinned` are in address order.
    void build(std::span<const std::size_t> regions, const ObjectList& pinned);

    /// Gives back the plan's memory.
    void finish();

    [[nodiscard]] std::span<const Step> steps() const { return steps_; }

    /// The memory that no object will occupy, in address order.
    [[nodiscard]] std::span<const Span> gaps() const { return gaps_; }

    [[nodiscard]] Address destination(Address object) const {
        if (!slides_[memory_.regions.index_of(object)]) {
            return object;
        }
        const Address base = bases_[object];
        return base == 0 ? object : base + weight_before(object);
    }

private:
    /// The bytes that the block's mark bits below `object` stand for, with a header for each run.
    [[nodiscard]] std::size_t weight_before(Address object) const {
        const std::uint64_t bits = memory_.marks.block(object) & (bit_of(object) - 1);
        return word_bytes *
               static_cast<unsigned>(std::popcount(bits) + std::popcount(bits & ~(bits << 1)));
    }

    void place_group(Address first, std::size_t bytes);
    void stay_group(Address block, std::uint64_t starts);
    void skip_to_next_free();
    void enter_step(std::size_t step);
    [[nodiscard]] Address end_of(Address object) const;

    HeapMemory& memory_;
    SideTable<Address, 9> bases_; ///< 0 for a group that stays
    std::vector<std::uint8_t> slides_;
    MappedVector<Step> steps_;
    MappedVector<Span> gaps_;

    // The state of build().
    MappedVector<Span> obstacles_;
    std::size_t next_obstacle_ = 0;
    std::size_t source_ = 0;
    std::size_t destination_ = 0;
    Address cursor_ = 0;
};

} // namespace tenure::detail
