#pragma once

#include "roots/conservative.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/worker_pool.hpp"

namespace tenure::detail {

/// Where each marked object goes when regions slide together, in address order, around pins.
/// compactor.hpp explains the algorithm.
///
/// The objects that begin in one 512-byte block form a *group*, which moves as one or, if it has a
/// pinned object, stays. One table entry for each block and a count of mark bits then give any new
/// address without touching the heap.
class SlidePlan {
public:
    /// Consecutive groups of one region that go to one stretch of free memory.
    struct Move {
        Address end_block = 0;        ///< its groups begin before this block
        std::size_t bytes_before = 0; ///< in the region's earlier moves
        Span to;
    };

    /// The entries [first, end) of one of the plan's lists.
    struct Range {
        std::size_t first = 0;
        std::size_t end = 0;
    };

    /// What becomes of one sliding region.
    struct Step {
        std::size_t region = 0;
        Address first_block = 0; ///< with a marked object, or the region's end
        std::size_t moving_bytes = 0;
        Range destinations{}; ///< the steps whose regions receive its objects
        bool filled = false; ///< it receives objects; if not, it ends up with at most pinned groups
        std::size_t used = 0; ///< afterwards
        Range moves{};
        Range obstacles{};
        Range gaps{};
    };

    explicit SlidePlan(HeapMemory& memory);

    /// `regions` and `pinned` are in address order.
    void build(WorkerPool& workers, std::span<const std::size_t> regions, const ObjectList& pinned);

    /// Gives back the plan's memory.
    void finish(WorkerPool& workers);

    [[nodiscard]] std::span<const Step> steps() const { return steps_; }

    // Each of these is in address order.

    [[nodiscard]] std::span<const Move> moves_of(const Step& step) const {
        return part(moves_, step.moves);
    }
    /// The objects of the step's region that stay.
    [[nodiscard]] std::span<const Span> obstacles_of(const Step& step) const {
        return part(obstacles_, step.obstacles);
    }
    /// The memory of the step's region that no object will occupy.
    [[nodiscard]] std::span<const Span> gaps_of(const Step& step) const {
        return part(gaps_, step.gaps);
    }

    [[nodiscard]] Address destination(Address object) const {
        if (!slides_[memory_.regions.index_of(object)]) {
            return object;
        }
        const Address base = bases_[object];
        return base == 0 ? object : base + weight_before(object);
    }

private:
    template <class T>
    static std::span<const T> part(const MappedVector<T>& list, Range range) {
        return {list.begin() + range.first, list.begin() + range.end};
    }

    /// The bytes that the block's mark bits below `object` stand for, with a header for each run.
    [[nodiscard]] std::size_t weight_before(Address object) const {
        const std::uint64_t bits = memory_.marks.block(object) & (bit_of(object) - 1);
        return word_bytes *
               static_cast<unsigned>(std::popcount(bits) + std::popcount(bits & ~(bits << 1)));
    }
    [[nodiscard]] Span span_of(const Step& step) const { return memory_.regions[step.region].span; }
    [[nodiscard]] Address end_of(Address object) const;

    // The passes of build(), in order.
    void find_obstacles(Step& step, const ObjectList& pinned);
    void measure(Step& step, const ObjectList& pinned);
    void route(Step& step);
    void write_bases(const Step& step);

    [[nodiscard]] Address first_block_beyond(const Step& step, std::size_t bytes) const;
    [[nodiscard]] Address end_of_free() const;
    void skip_to_next_free();
    void enter_step(std::size_t step);

    HeapMemory& memory_;
    /// By block. After measure(), the bytes of the region's moving groups before this one. After
    /// write_bases(), what destination() adds to, or 0 for a group that stays.
    SideTable<Address, 9> bases_;
    std::vector<std::uint8_t> slides_; ///< by region
    MappedVector<Step> steps_;
    MappedVector<Move> moves_;
    MappedVector<Span> obstacles_;
    MappedVector<Span> gaps_;

    // Where route() puts the next group.
    std::size_t destination_ = 0;
    std::size_t next_obstacle_ = 0;
    Address cursor_ = 0;
};

} // namespace tenure::detail
