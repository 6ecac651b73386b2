#pragma once

#include "collectors/estimate.hpp"
#include "collectors/heap_goal.hpp"
#include "config/config.hpp"
#include "os/address.hpp"
#include "os/clock.hpp"

namespace tenure::detail {

/// How much to slow allocation, so that the free memory lasts until the running young cycle ends.
struct Pacing {
    static constexpr Duration longest_delay = std::chrono::milliseconds{1};

    /// How long allocating `bytes` should take.
    [[nodiscard]] Duration time_for(std::size_t bytes, std::size_t free_bytes, Instant now) const;

    Instant cycle_start;
    double cycle_seconds = 0; ///< a cautious guess
};

/// Decides when cycles start, from what it is told. It reads no clock and takes no lock.
class Director {
public:
    /// `reserve_bytes` of the heap are kept for relocation.
    Director(const Config& config, std::size_t reserve_bytes, Instant now);

    struct Reading {
        Instant now;
        std::uint64_t allocated_bytes = 0;
        std::size_t taken_bytes = 0; ///< in regions that are not free
        std::size_t old_bytes = 0;
        std::size_t survivor_bytes = 0;
        std::size_t nursery_bytes = 0;
    };

    struct OldCycle {
        Duration took{};
        std::size_t marked_bytes = 0;
        std::size_t dying_bytes = 0; ///< of those: dead, but owed a destructor
        bool was_requested = false;
    };

    /// `frees_little`: most of eden is expected to survive.
    void young_started(const Reading& reading, bool frees_little = false);
    void young_ended(const Reading& reading);
    void old_ended(const Reading& reading, const OldCycle& cycle);

    /// A young cycle should start when this much of the heap is taken.
    [[nodiscard]] std::size_t trigger_bytes() const { return trigger_; }

    /// Allocation is slowed down so that the heap stays below this size, which is at most -Xmx.
    [[nodiscard]] std::size_t ceiling_bytes() const { return std::min(ceiling_, cycle_ceiling_); }

    /// Pacing starts only in the last eighth of the room. Any earlier, and it would delay threads
    /// for cycles that are slow but end in time.
    [[nodiscard]] std::size_t pacing_start_bytes() const {
        return std::min(ceiling_ - ceiling_ / 8, cycle_ceiling_ - cycle_room_ / 8);
    }

    [[nodiscard]] const HeapGoal& goal() const { return goal_; }

    /// Whether the next young cycle should also begin an old one.
    [[nodiscard]] bool wants_old_cycle(std::size_t old_bytes) const {
        return old_bytes >= old_trigger_;
    }

    [[nodiscard]] bool is_warming_up() const { return young_seconds_.samples() == 0; }

    /// After a burst, the average cycle is far longer than the next one will be.
    [[nodiscard]] Pacing pacing() const {
        return {started_.now, std::min(young_seconds_.padded(1), 2 * seconds(last_young_took_))};
    }

private:
    [[nodiscard]] std::size_t usable_bytes() const { return std::min(goal_.bytes(), most_usable_); }
    void plan(const Reading& reading);
    void set_ceiling(std::size_t kept_bytes);

    const Config& config_;
    HeapGoal goal_{config_};
    const std::size_t most_usable_; ///< -Xmx, less the reserve
    const std::size_t least_eden_;
    std::size_t trigger_;
    std::size_t old_trigger_;
    std::size_t ceiling_ = 0;
    std::size_t cycle_ceiling_ = SIZE_MAX; ///< until the running young cycle ends
    std::size_t cycle_room_ = 0;           ///< below that, when the cycle began

    bool eden_may_last_ = false;
    Duration last_young_took_{};
    Reading started_;
    Estimate allocation_rate_; ///< bytes a second
    Estimate promotion_rate_;
    Estimate young_seconds_;
};

} // namespace tenure::detail
