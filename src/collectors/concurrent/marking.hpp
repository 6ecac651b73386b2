#pragma once

#include "collectors/concurrent/phase_changes.hpp"
#include "collectors/concurrent/weak_cells.hpp"
#include "tracing/unfinished_objects.hpp"

namespace tenure::detail {

/// Phases 1 to 3 of concurrent_collector.hpp, for both generations.
class ConcurrentMarking {
public:
    ConcurrentMarking(ColouredHeap& heap, PhaseChanges& changes, WeakCells& cells)
        : heap_{heap}, core_{heap.core}, young_{heap.young}, old_{heap.old}, changes_{changes},
          cells_{cells} {}

    /// Under the young lock. A major cycle also begins the old marking, and needs the old lock too.
    void mark_young(const Cycle& cycle);

    /// Under the old lock; it takes the young one for its handshakes. Returns the size of the dead
    /// objects that owe a destructor.
    std::size_t mark_old(const Cycle& cycle);

    /// With the threads stopped between cycles: has `cards` hold what constructors may have stored.
    void remember_unfinished_in(CardTable& cards) { unfinished_.remember(cards); }

private:
    void start(const Cycle& cycle);
    void remember_unfinished();
    void resolve_captures(const Cycle& cycle);
    void keep_for_destructors(const Cycle& cycle);
    void scan_roots(const Cycle& cycle);
    void scan_remembered(const Cycle& cycle);
    bool try_end(const Cycle& cycle, Generation& generation);

    ColouredHeap& heap_;
    HeapCore& core_;
    Generation& young_;
    Generation& old_;
    PhaseChanges& changes_;
    WeakCells& cells_;
    ObjectList pinned_;
    UnfinishedObjects unfinished_{heap_.memory, changes_.stacks()};
};

} // namespace tenure::detail
