#pragma once

#include "collectors/concurrent/cycles.hpp"
#include "os/callback.hpp"
#include "os/placement.hpp"

#include <functional>

namespace tenure::detail {

/// The two threads that lead the cycles of ZGC and C4. The young one starts a cycle when allocation
/// or the timer asks for it, and gives unused memory back. The old one finishes each major cycle.
class Scheduler {
public:
    /// Throws std::system_error.
    Scheduler(ColouredHeap& heap, Cycles& cycles, CycleDemand& demand, MemoryWaits& waits);
    ~Scheduler() { shut_down(); }
    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;

    /// Runs `task` under the old lock on the old thread, which keeps off the program's processors,
    /// and waits for it. The caller holds no lock.
    void run_on_old_thread(const Callback<void()>& task);

    /// Under the young lock: moves both threads off the processors that the program is busy on.
    void place_threads();

    /// Both generations' locks are held.
    void prepare_fork(ForkPlan& plan);

private:
    void serve_young();
    void serve_old();
    void start_cycle(Cause cause, bool major);
    void hand_to_old_thread(std::function<void()> task);
    void wake_old_thread();

    /// Gives back what has been unused for ZUncommitDelay. Returns the time until it is next due.
    Duration uncommit_unused(Instant now);
    void shut_down();

    ColouredHeap& heap_;
    const Config& config_;
    Cycles& cycles_;
    CycleDemand& demand_;
    MemoryWaits& waits_;
    Instant peak_since_ = Clock::now();

    // Guarded by the young lock.
    os::Placement placement_;
    bool places_threads_ = true; ///< until they are about to end

    std::function<void()> old_task_;
    std::atomic<bool> has_old_task_{false};
    os::FutexWord old_wake_ups_{0};
    std::atomic<bool> young_ending_{false};
    std::atomic<bool> old_ending_{false};
    os::Thread old_thread_{"tenure-old", [this] { serve_old(); }};
    os::Thread young_thread_{"tenure-young", [this] { serve_young(); }};
};

} // namespace tenure::detail
