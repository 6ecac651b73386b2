#pragma once

#include "collectors/generational/pause_runner.hpp"
#include "os/callback.hpp"
#include "os/placement.hpp"
#include "tracing/interrupt.hpp"

namespace tenure::detail {

/// The thread that runs the cycles of the old generation, for a collector that copies in pauses.
///
/// It works in steps. It holds the pause lock during each, and ends the step as soon as a pause
/// wants the lock, so concurrent work and pauses never overlap. Between steps it refines cards if
/// asked.
class CycleThread {
public:
    struct Work {
        /// All of a cycle after its first pause. Returns false if the cycle was cut short.
        Callback<bool()> run_cycle;
        /// Called after want_refinement(), also in the middle of a cycle. It takes the lock itself.
        Callback<void()> refine;
        /// Under the lock, after each cycle. Gets its duration, if it ran to its end.
        Callback<void(std::optional<Duration>)> after_cycle;
    };

    CycleThread(GenerationalHeap& heap, PauseRunner& pauses, unsigned threads, Work work);
    ~CycleThread() { stop(); }
    CycleThread(const CycleThread&) = delete;
    CycleThread& operator=(const CycleThread&) = delete;

    // For the work, which starts with no lock held. Each returns false once the cycle is cut short.

    /// Calls `job` under the lock until it returns true.
    bool steps(const Callback<bool()>& job);

    /// Reports `work` as a concurrent phase. A test can hold the cycle at `point`, before it.
    bool phase(Phase point, Activity activity, const Callback<bool()>& work);

    /// Calls `job` in a pause.
    bool pause_for(Phase point, Activity activity, const Callback<void(Pause&)>& job);

    /// Returns early if the cycle is cut short.
    void sleep_for(Duration duration);

    /// Tells the jobs of steps() when to return.
    const Interrupt interrupt = [this] { return heap_.lock.is_wanted() || is_refinement_due(); };
    WorkerPool workers;

    // For a caller that holds the lock.

    /// Sets the thread going on a new cycle, and returns the cycle's id.
    std::uint64_t begin(Activity activity, Cause cause);

    /// Has the running cycle's next step fail. Returns the cycle's age, unless there is no cycle to
    /// cut short.
    std::optional<Duration> cut_short();

    /// Moves the thread off the processors that the program is busy on.
    void place();

    /// In a forked child, which lacks the thread: counts its cycle as ended.
    void forget_cycle();

    // For any thread.

    /// Cycles are numbered from 1.
    [[nodiscard]] std::uint32_t begun_count() const { return begun_; }
    [[nodiscard]] std::uint32_t ended_count() const { return ended_; }
    [[nodiscard]] bool cycle_runs() const { return begun_ != ended_; }
    void wait_while_ended_count_is(std::uint32_t count) const {
        os::wait_while_equal(ended_, count);
    }
    void wait_while_ended_count_is(std::uint32_t count, Duration limit) const {
        os::wait_while_equal(ended_, count, limit);
    }

    /// A barrier may call it.
    void want_refinement();

    /// Ends the thread, once its cycle has ended or is cut short. The caller holds no lock.
    void stop();

    [[nodiscard]] bool is_running() const { return thread_.is_running(); }
    void prepare_fork(ForkPlan& plan) { plan.restart(thread_); }

private:
    void serve();
    void complete_cycle();
    void refine_if_wanted();
    [[nodiscard]] bool is_refinement_due() const {
        return refinement_wanted_ && Clock::now() >= next_refinement_;
    }
    void wake();

    GenerationalHeap& heap_;
    HeapCore& core_;
    PauseRunner& pauses_;
    const Work work_;

    /// The earliest next refinement during a cycle. It caps refinement at half of this thread's
    /// time. Written by the thread between jobs.
    Instant next_refinement_;

    // Guarded by the lock.
    HeapEvent cycle_;
    Recorder::Mark cycle_start_;
    os::Placement placement_;

    std::atomic<std::uint32_t> begun_{0};
    os::FutexWord ended_{0};
    std::atomic<bool> is_cut_short_{false};
    std::atomic<bool> refinement_wanted_{false};
    std::atomic<bool> ending_{false};
    os::FutexWord wake_ups_{0}; ///< the futex that the thread sleeps on
    os::Thread thread_{"tenure-cycle", [this] { serve(); }};
};

} // namespace tenure::detail
