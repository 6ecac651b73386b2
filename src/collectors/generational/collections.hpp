#pragma once

#include "collectors/generational/generational_heap.hpp"
#include "collectors/generational/overhead_limit.hpp"
#include "heap/pause.hpp"
#include "os/callback.hpp"
#include "tracing/compactor.hpp"
#include "tracing/evacuator.hpp"

namespace tenure::detail {

/// The two collections that a pause can hold. The caller is inside PauseRunner::stop_world().
///
/// - Young: pin what the stacks point to; copy what the pins, Roots and cards reach; free the
///   regions.
/// - Full: mark; process the cells and destructors; slide. It needs no free memory.
class Collections {
public:
    explicit Collections(GenerationalHeap& heap);

    /// The caller records the event, once it has sized the generations anew.
    YoungSample evacuate(Pause& pause, const EvacuationPlan& plan);

    /// Calls `plan_next` when the heap is compact, and then records the event. `thorough` is the
    /// last resort before OutOfMemory: it clears soft references and leaves no gap that it can
    /// close. `end_cycle` comes first, but after VerifyBeforeGC.
    void compact(
        Pause& pause, Cause cause, bool thorough, const Callback<void()>& plan_next,
        const Callback<void()>& end_cycle = [] {});

    /// What the last full collection found alive in young regions.
    [[nodiscard]] std::size_t young_live_bytes() const { return compactor_.young_live_bytes(); }

    /// Whether a full collection has run since the last call.
    [[nodiscard]] bool take_compacted() { return std::exchange(compacted_, false); }

    OverheadLimit overhead;

private:
    /// Returns the size of the dead objects that owe a destructor.
    std::size_t mark_heap(bool clear_soft);
    void pin_captured();
    void slide(Pause& pause, bool thorough);
    void begin();
    void end();
    [[nodiscard]] Duration mutator_time_before(const Pause& pause) const;

    GenerationalHeap& heap_;
    HeapCore& core_;
    Evacuator evacuator_;
    Compactor compactor_;
    ObjectList pinned_;
    bool compacted_ = false;
    Instant last_end_ = Clock::now();
    /// The mutator time before the last young collection. It also counts for a full one that
    /// follows in the same pause.
    Duration last_mutator_time_{};
};

} // namespace tenure::detail
