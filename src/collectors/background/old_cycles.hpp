#pragma once

#include "collectors/background/cycle_thread.hpp"
#include "collectors/background/old_budget.hpp"
#include "tracing/card_refiner.hpp"
#include "tracing/old_marking.hpp"

namespace tenure::detail {

/// What OldCycles leaves to its collector.
class CyclePolicy {
public:
    // On the cycle's thread: see CycleThread::Work.
    virtual bool run_cycle() = 0;
    virtual void refine() {}

    // Under the pause lock.

    /// Sets the allowances until the next collection, in the end by OldCycles::plan().
    virtual void plan_next() = 0;

    /// In a pause: drops the collector's own state of the last cycle.
    virtual void drop_cycle() {}

protected:
    ~CyclePolicy() = default;
};

/// The life of the old generation's concurrent cycles: how one begins in a young pause, and how a
/// full pause, a fork or the heap's end cuts it short. Its phases are the collector's.
class OldCycles {
public:
    struct Setup {
        Activity activity = Activity::none;
        OldBudget::Threshold threshold = nullptr;
        unsigned threads = 1;
        bool refills_old = false; ///< whether promotion reuses the gaps that a sweep leaves
    };

    /// Its owner calls stop() before anything that `cycle_policy` uses is destroyed.
    OldCycles(GenerationalHeap& heap, PauseRunner& pauses, PausePolicy& pause_policy,
              CyclePolicy& cycle_policy, const Setup& setup);

    // As in CollectorPolicy. They take the pause lock.
    Outcome make_room(const Request& request);
    void collect(Scope scope, Cause cause);
    void hold_collections(ForkPlan& plan);
    void stop();

    // In a pause.

    /// Whether a cycle should begin, if the old generation grows by `more_bytes`.
    [[nodiscard]] bool wants_cycle(const Request& request, Cause cause,
                                   std::size_t more_bytes = 0) const;

    /// Whether a thread is waiting for a cycle that has yet to begin.
    [[nodiscard]] bool is_demanded() const { return demanded_; }

    /// Shades the roots and sets the thread going. Returns the cycle's id.
    std::uint64_t begin(Cause cause);

    /// Collections::evacuate() and compact(), plus the bookkeeping that a concurrent cycle needs
    /// around them.
    YoungSample evacuate(Pause& pause, const EvacuationPlan& plan);
    void compact(Pause& pause, Cause cause, bool thorough);

    // Under the lock.
    void plan() { budget.plan(thread.cycle_runs()); }
    void resize_after_sweep();

    // For the cycle's thread, in steps. They return false if the cycle is cut short.

    bool trace();

    /// Traces from the cells too, so that little of that is left for the remark pause.
    bool trace_from_cells();

    OldBudget budget;
    OldMarking marking;
    CardRefiner refiner;
    CycleThread thread;

    /// Whether memory outside the heap grows until the running cycle, or a later one, has ended.
    [[nodiscard]] bool is_urgent() const { return thread.ended_count() < last_urgent_; }

private:
    /// Whether a request to collect the whole heap gets a cycle, and not a full pause.
    [[nodiscard]] bool calls_for_cycle(Cause cause) const;
    void collect_concurrently(Cause cause);
    [[nodiscard]] bool is_fragmented() const;
    void abandon();
    void abandon_in_own_pause();

    GenerationalHeap& heap_;
    PauseRunner& pauses_;
    PausePolicy& pause_policy_;
    CyclePolicy& cycle_policy_;
    const Activity activity_;
    std::atomic<std::uint32_t> last_urgent_{0}; ///< a cycle's number
    bool demanded_ = false;
    Cause demanded_cause_ = Cause::none;
    Instant began_; ///< the latest cycle
    bool began_on_request_ = false;
    std::atomic<bool> stopped_{false};
};

} // namespace tenure::detail
