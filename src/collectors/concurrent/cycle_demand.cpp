#include "collectors/concurrent/cycle_demand.hpp"

namespace tenure::detail {

Director::Reading CycleDemand::reading() const {
    const Regions& regions = core_.memory.regions;
    const Regions::Usage usage = regions.usage();
    return {Clock::now(),          core_.recorder.allocated_bytes(),
            regions.taken_bytes(), usage.old,
            usage.survivor,        usage.nursery};
}

void CycleDemand::publish_plan() {
    trigger_bytes_ = director_.trigger_bytes();
    ceiling_bytes_ = director_.ceiling_bytes();
    pacing_start_bytes_ = director_.pacing_start_bytes();
    largest_goal_bytes_ = director_.goal().most_bytes();
    core_.memory.regions.fault_ahead().stay_within(director_.goal().bytes());
}

void CycleDemand::wake_scheduler() {
    ++wake_ups;
    os::wake_all(wake_ups);
}

void CycleDemand::after_taking(std::size_t nursery_bytes) {
    const std::size_t taken = core_.memory.regions.taken_bytes();
    raise_to(peak_taken_, taken);
    if (taken >= trigger_bytes_ ||
        (nursery_bytes != 0 &&
         (nursery_taken_ += nursery_bytes) >= core_.memory.in_place.nursery_allowance())) {
        want_young();
    }
}

void CycleDemand::want_young() {
    if (!young_runs_ && !young_wanted_.exchange(true)) {
        cycle_start_ = Clock::now(); // pacing begins before the cycle does
        wake_scheduler();
    }
}

// In this order, so that allocation does not ask for the same cycle again.
void CycleDemand::accept() {
    young_runs_ = true;
    young_wanted_ = false;
}

bool CycleDemand::wants_old_cycle() {
    const std::lock_guard lock{director_lock_};
    return director_.wants_old_cycle(core_.memory.regions.usage().old);
}

bool CycleDemand::wants_review() {
    const std::lock_guard lock{director_lock_};
    return director_.goal().wants_review();
}

bool CycleDemand::is_warming_up() {
    const std::lock_guard lock{director_lock_};
    return director_.is_warming_up();
}

void CycleDemand::young_started(bool frees_little) {
    const std::lock_guard lock{director_lock_};
    director_.young_started(reading(), frees_little);
    publish_plan();
    const Pacing pacing = director_.pacing();
    cycle_start_ = pacing.cycle_start;
    cycle_seconds_ = pacing.cycle_seconds;
    nursery_taken_ = 0;
    ++young_begun_;
    young_runs_ = true;
}

void CycleDemand::young_ended() {
    const std::lock_guard lock{director_lock_};
    director_.young_ended(reading());
    publish_plan();
    young_runs_ = false;
    ++young_ended_;
}

void CycleDemand::old_ended(const Director::OldCycle& cycle) {
    const std::lock_guard lock{director_lock_};
    director_.old_ended(reading(), cycle);
    publish_plan();
}

} // namespace tenure::detail
