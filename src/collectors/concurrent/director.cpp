#include "collectors/concurrent/director.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

/// Eden grows until young cycles run for no more than this share of the time.
constexpr double young_duty = 0.04;

/// While eden may be lasting, a larger one would not spare any tracing, but only put it off until
/// the program has stopped loading and is serving.
constexpr std::size_t most_lasting_eden = 512 * mib;

std::size_t as_bytes(double value) {
    return static_cast<std::size_t>(std::clamp(value, 0.0, 1e15));
}

} // namespace

Director::Director(const Config& config, std::size_t reserve_bytes, Instant now)
    : config_{config}, most_usable_{config.max_heap_bytes - reserve_bytes},
      least_eden_{std::max(config.least_goal_bytes / 3, 4 * config.region_bytes)},
      trigger_{std::min({least_eden_, usable_bytes() / 3, most_lasting_eden})},
      old_trigger_{std::min(2 * least_eden_, usable_bytes() / 2)}, started_{.now = now} {
    set_ceiling(0);
}

// A cycle that frees little leaves the next one to trace all that is allocated meanwhile, with only
// the memory that remains. So a burst of lasting data pays for its tracing while it lasts.
void Director::young_started(const Reading& reading, bool frees_little) {
    eden_may_last_ = frees_little;
    if (frees_little) {
        cycle_room_ =
            std::min(minus_or_zero(most_usable_, reading.taken_bytes) / 3, most_lasting_eden);
        cycle_ceiling_ = reading.taken_bytes + cycle_room_;
    }
    const double elapsed = seconds(reading.now - started_.now);
    if (elapsed > 0 && reading.allocated_bytes > started_.allocated_bytes) {
        allocation_rate_.add(
            static_cast<double>(reading.allocated_bytes - started_.allocated_bytes) / elapsed);
        promotion_rate_.add(
            static_cast<double>(minus_or_zero(reading.old_bytes, started_.old_bytes)) / elapsed);
    }
    goal_.add({reading.now - started_.now, last_young_took_,
               minus_or_zero(reading.allocated_bytes, started_.allocated_bytes)});
    started_ = reading;
}

void Director::young_ended(const Reading& reading) {
    cycle_ceiling_ = SIZE_MAX;
    last_young_took_ = reading.now - started_.now;
    young_seconds_.add(seconds(last_young_took_));
    goal_.note_survivors(reading.nursery_bytes, reading.survivor_bytes + reading.old_bytes);
    plan(reading);
}

void Director::plan(const Reading& reading) {
    const std::size_t usable = usable_bytes();
    const double rate = allocation_rate_.mean();
    const std::size_t during_cycle =
        as_bytes(rate * config_.z_allocation_spike_tolerance * young_seconds_.padded(1));
    const std::size_t eden =
        std::max(least_eden_, as_bytes(rate * young_seconds_.mean() / young_duty));

    // What was allocated since the last cycle began is already part of the next one's eden. The
    // trigger stays some way above what survived, since a cycle with next to nothing to free only
    // burns time.
    const std::size_t fresh =
        reading.allocated_bytes - std::min(reading.allocated_bytes, started_.allocated_bytes);
    const std::size_t kept = minus_or_zero(reading.taken_bytes, fresh);
    const std::size_t least =
        std::max({minus_or_zero(usable, kept) / 3, usable / (usable < most_usable_ ? 8 : 16),
                  2 * config_.region_bytes});
    trigger_ = std::min(kept + eden, std::max(kept + least, minus_or_zero(usable, during_cycle)));
    trigger_ = eden_may_last_ ? std::min(trigger_, kept + most_lasting_eden) : trigger_;
    set_ceiling(kept);
}

// The goal rises only when an old cycle ends. Until then, growing data lifts the ceiling itself.
void Director::set_ceiling(std::size_t kept_bytes) {
    const std::size_t headroom = goal_.most_headroom();
    const std::size_t region = config_.region_bytes;
    ceiling_ =
        std::min(config_.max_heap_bytes,
                 std::max({goal_.most_bytes(), kept_bytes + std::max(headroom / 8 * 3, 4 * region),
                           trigger_ + std::max(headroom / 8, 2 * region)}));
}

void Director::old_ended(const Reading& reading, const OldCycle& cycle) {
    goal_.after_old({.live_bytes = minus_or_zero(cycle.marked_bytes, cycle.dying_bytes) +
                                   reading.survivor_bytes,
                     .kept_bytes = reading.old_bytes + reading.survivor_bytes,
                     .took = cycle.took,
                     .was_requested = cycle.was_requested});
    plan(reading);
    const std::size_t live = minus_or_zero(reading.old_bytes, cycle.dying_bytes);
    const std::size_t room = minus_or_zero(usable_bytes(), live);
    // Half of the room stays with the young generation, also while the next old cycle runs.
    const std::size_t during_cycle = as_bytes(promotion_rate_.mean() * seconds(cycle.took));
    const std::size_t growth = std::max(room / 8, minus_or_zero(room / 2, during_cycle));
    old_trigger_ =
        live + std::max(config_.region_bytes, std::min(growth, std::max(live, least_eden_)));
}

Duration Pacing::time_for(std::size_t bytes, std::size_t free_bytes, Instant now) const {
    const double elapsed = seconds(now - cycle_start);
    const double remaining = std::max(cycle_seconds - elapsed, elapsed / 4);
    const double share = static_cast<double>(bytes) / static_cast<double>(free_bytes + bytes);
    return from_seconds(remaining * share);
}

} // namespace tenure::detail
