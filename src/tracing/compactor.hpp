#pragma once

#include "references/cell_table.hpp"
#include "roots/root_table.hpp"
#include "spaces/space.hpp"
#include "threads/worker_pool.hpp"
#include "tracing/slide_plan.hpp"

namespace tenure::detail {

/// Compacts the whole marked heap in place, in a pause. It needs no free region.
///
/// Survivors become old, with their slots armed. The exception is a region left with nothing but
/// pinned groups: it becomes eden, so that pins cannot starve allocation. Only humongous objects
/// stay watched.
class Compactor {
public:
    struct Spaces {
        Space& eden;
        Space& old;
        Space& fixed;
    };

    Compactor(HeapMemory& memory, CellTable& cells, RootTable& roots, Spaces spaces);

    /// The spaces have no holes. Unless `thorough`, regions that are nearly all live stay put.
    void plan(WorkerPool& workers, const ObjectList& pinned, bool thorough);
    void compact(WorkerPool& workers);

    /// What the last plan found alive in young regions.
    [[nodiscard]] std::size_t young_live_bytes() const { return young_live_bytes_; }

private:
    enum class Role : std::uint8_t { none, stays, slides, slid };

    void update_roots(WorkerPool& workers);
    void assign_roles(WorkerPool& workers, bool thorough);
    void remember(Slot slot, Address target);
    void update_slots(Object object, Address destination);
    void update_in_place(std::size_t region);
    void slide(std::size_t step);
    void finish_sliding();
    Space& space_of(std::size_t region);

    HeapMemory& memory_;
    CellTable& cells_;
    RootTable& roots_;
    Spaces spaces_;
    SlidePlan plan_;
    std::atomic<std::size_t> young_live_bytes_{0};
    std::mutex sets_lock_;
    std::vector<std::atomic<Role>> roles_;
    MappedVector<std::size_t> sliding_;
    MappedVector<std::size_t> staying_;
};

} // namespace tenure::detail
