// The full pause's compactor: parallel, sliding, in place, and around pinned objects.
//
// Algorithm. Live objects slide towards low addresses and keep their order, as in the classic LISP
// 2 collector. But no forwarding address is stored in an object. It is computed from the mark
// bitmap and a table with one entry for each 512-byte block, so references are updated and objects
// moved in a single pass over the heap. That idea is from Abuaiadh, Ossia, Petrank and
// Silbershtein, "An Efficient Parallel Heap Compaction Algorithm" (OOPSLA 2004), and Kermany and
// Petrank, "The Compressor" (PLDI 2006). Stacks are scanned conservatively, so what they point to
// must stay, as in Bartlett's "Compacting Garbage Collection with Ambiguous Roots" (1988); here a
// pin holds only the objects that begin in its block.
//
// Phases. The heap is marked and all threads are stopped. Workers share each phase by the region,
// except the third, which does a binary search for each region and pinned object.
//
//   1. Roles. Fixed and humongous regions stay, and so do those that are nearly all live.
//   2. Measure. Each block of a sliding region gets the sum of the moving bytes before it.
//   3. Route. One cursor runs through the free stretches between region ends and pinned objects,
//      and cuts each region's moving bytes where a stretch is full. So the heap ends up exactly as
//      dense as if one thread had placed every object, however many workers there are.
//   4. Bases. Each block's sum becomes the new address of its objects.
//   5. Update and slide. Roots, cells and staying objects get their new references. A sliding
//      region's objects get theirs, and move once their destinations have been vacated.
//   6. Finish. Staying regions are swept, gaps become holes, and emptied regions are freed.
//
// Why it is right.
//
//   - A new address depends only on the bitmap and the table, which phase 5 does not change. So a
//     reference can be updated at any time, whether its target has moved yet or not. Each slot is
//     updated once, by the worker that has its region.
//   - No object moves up, and those of one region move in address order. So within a region an
//     object overwrites only dead memory, objects that have left, or itself.
//   - A worker writes to another region only when that one's own objects have all left. It waits
//     only for lower regions, and regions are handed out lowest first, so the lowest unfinished one
//     never waits, and there is no deadlock. That is also why no free region is needed.
//   - The route never puts anything on a pinned object, or across the end of a region.
#pragma once

#include "references/cell_table.hpp"
#include "roots/root_table.hpp"
#include "spaces/space.hpp"
#include "threads/worker_pool.hpp"
#include "tracing/slide_plan.hpp"

namespace tenure::detail {

/// Survivors become old, with their slots armed. The exception is a region left with nothing but
/// pinned groups: it becomes eden, so that pins cannot starve allocation. The nursery is
/// promoted only as in a young collection. Only humongous objects keep their remembered sets.
class Compactor {
public:
    struct Spaces {
        Space& eden;
        Space& old;
        Space& nursery;
        Space& fixed;
    };

    Compactor(HeapMemory& memory, CellTable& cells, RootTable& roots, Spaces spaces);

    /// Phases 1 to 4. The spaces have no holes. If `thorough`, even dense regions slide.
    void plan(WorkerPool& workers, const ObjectList& pinned, bool thorough);

    /// Phases 5 and 6.
    void compact(WorkerPool& workers);

    /// What the last plan found alive in young regions.
    [[nodiscard]] std::size_t young_live_bytes() const { return young_live_bytes_; }

private:
    enum class Role : std::uint8_t {
        none,
        stays,
        continues_run, ///< a later region of a live humongous object that has references
        slides,
        vacated, ///< it has slid, and other regions' objects may move in
    };

    void assign_roles(WorkerPool& workers, bool thorough);
    Role prepare_region(std::size_t region, bool thorough);
    void update_roots(WorkerPool& workers);
    void update_cells(WorkerPool& workers);
    void remember(Slot slot, Address target);
    void update_slot(Slot slot, Object holder, Address destination, bool old);
    void update_slots(Object object, Address destination);
    /// For a region whose slots a real-time thread may be writing.
    void update_shared_slot(Slot slot, Object holder);
    void update_in_place(std::size_t region);
    void update_part_of_run(std::size_t region);
    [[nodiscard]] bool are_destinations_vacated(std::size_t step) const;
    void slide(std::size_t step);
    void release_vacated(const SlidePlan::Step& step);
    void finish_step(const SlidePlan::Step& step);
    Space& space_of(std::size_t region);

    HeapMemory& memory_;
    CellTable& cells_;
    RootTable& roots_;
    Spaces spaces_;
    SlidePlan plan_;
    std::atomic<std::size_t> young_live_bytes_{0};
    std::atomic<bool> released_pages_{false};
    std::vector<std::atomic<Role>> roles_;
    MappedVector<std::size_t> sliding_;
    MappedVector<std::size_t> staying_; ///< and those that continue a run
};

} // namespace tenure::detail
