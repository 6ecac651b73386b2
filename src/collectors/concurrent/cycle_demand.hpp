#pragma once

#include "collectors/concurrent/director.hpp"
#include "heap/heap_core.hpp"

namespace tenure::detail {

/// Whether a young cycle is wanted or running: the Director's decisions, in a form that allocating
/// threads read and set without a lock.
class CycleDemand {
public:
    CycleDemand(HeapCore& core, std::size_t reserve_bytes)
        : core_{core}, director_{core.config, reserve_bytes, Clock::now()} {
        publish_plan();
    }

    // For the program's threads.

    /// Asks for a young cycle if the heap has reached the Director's trigger, or the nursery has
    /// used up its allowance.
    void after_taking(std::size_t nursery_bytes);

    /// Asks for a young cycle, unless one is running.
    void want_young();

    [[nodiscard]] std::size_t ceiling_bytes() const { return ceiling_bytes_; }
    [[nodiscard]] std::size_t largest_goal_bytes() const { return largest_goal_bytes_; }
    [[nodiscard]] std::size_t pacing_start_bytes() const { return pacing_start_bytes_; }
    [[nodiscard]] bool young_runs() const { return young_runs_; }
    [[nodiscard]] std::uint64_t young_begun_count() const { return young_begun_; }
    [[nodiscard]] std::uint64_t young_ended_count() const { return young_ended_; }

    /// Read without a lock, so its fields may come from two cycles. At worst one delay is a little
    /// wrong.
    [[nodiscard]] Pacing pacing() const { return {cycle_start_, cycle_seconds_}; }

    // For whoever runs the cycles.

    [[nodiscard]] bool is_young_wanted() const { return young_wanted_; }

    /// Takes up the demand, for a cycle that is about to start.
    void accept();

    [[nodiscard]] bool wants_old_cycle();
    [[nodiscard]] bool wants_review();
    [[nodiscard]] bool is_warming_up();
    void young_started(bool frees_little);
    void young_ended();
    void old_ended(const Director::OldCycle& cycle);

    /// The most that the heap has taken since the last call.
    std::size_t take_peak() { return peak_taken_.exchange(core_.memory.regions.taken_bytes()); }

    void prepare_fork(ForkPlan& plan) { plan.renew(director_lock_); }

    /// The futex that the scheduler sleeps on, and a way to wake it.
    os::FutexWord wake_ups{0};
    void wake_scheduler();

private:
    [[nodiscard]] Director::Reading reading() const;
    void publish_plan();

    HeapCore& core_;
    std::mutex director_lock_; ///< for whoever runs a cycle; never taken at a refill
    Director director_;

    std::atomic<std::size_t> trigger_bytes_{0};
    std::atomic<std::size_t> ceiling_bytes_{0};
    std::atomic<std::size_t> pacing_start_bytes_{0};
    std::atomic<std::size_t> largest_goal_bytes_{0};
    std::atomic<std::size_t> peak_taken_{0};
    std::atomic<std::size_t> nursery_taken_{0}; ///< since the last young cycle began
    std::atomic<bool> young_runs_{false};
    std::atomic<bool> young_wanted_{false};
    std::atomic<std::uint64_t> young_begun_{0};
    std::atomic<std::uint64_t> young_ended_{0};

    std::atomic<Instant> cycle_start_{Instant{}};
    std::atomic<double> cycle_seconds_{0};
};

} // namespace tenure::detail
