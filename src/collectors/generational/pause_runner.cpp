#include "collectors/generational/pause_runner.hpp"

#include "collectors/housekeeping.hpp"
#include "os/rules.hpp"
#include "spaces/waste.hpp"

namespace tenure::detail {

void PauseRunner::prepare() {
    TENURE_HOLDS(heap_.lock);
    prepare_threads(core_, heap_.workers, heap_.stacks);
    policy_.on_stop();
    core_.captures.resolve_all(
        core_.memory, [this](Object object) { return policy_.revive(object); }, present_bit,
        core_.memory.remembered());
    heap_.unfinished.remember(core_.memory.remembered());
}

Outcome PauseRunner::make_room(const Request& request) {
    const auto has_been_collected = [&] {
        return core_.recorder.collection_count() != request.collections_before;
    };
    while (!leadership_.lead_or_wait()) {
        if (has_been_collected()) {
            return Outcome::try_again;
        }
    }
    const Leadership::Term term{leadership_};
    const std::lock_guard turn{heap_.lock};
    if (has_been_collected()) {
        return Outcome::try_again;
    }
    Outcome outcome = Outcome::try_again;
    stop_world([&](Pause& pause) { outcome = collect_until_satisfied(pause, request); });
    give_back_memory(false);
    return outcome;
}

Outcome PauseRunner::collect_until_satisfied(Pause& pause, const Request& request) {
    policy_.collect_for(pause, request, Cause::allocation_failure);
    if (!heap_.generations.can_satisfy(request)) {
        policy_.compact(pause, Cause::allocation_failure, true);
    }
    if (!heap_.generations.can_satisfy(request)) {
        return Outcome::heap_full;
    }
    if (core_.config.use_gc_overhead_limit && collections.overhead.is_exceeded()) {
        collections.overhead.reset();
        return Outcome::overhead_limit;
    }
    const bool falls_back_on_old =
        request.kind == RegionKind::nursery && !heap_.generations.nursery.can_take(request.bytes);
    if (!is_young(request.kind) || falls_back_on_old) {
        policy_.admit(request);
    }
    return Outcome::try_again;
}

void PauseRunner::collect(Scope scope, Cause cause) {
    const std::lock_guard turn{heap_.lock};
    stop_world([&](Pause& pause) {
        if (scope == Scope::young ||
            (core_.config.scavenge_before_full_gc && heap_.generations.survivors_fit())) {
            policy_.collect_for(pause, {}, cause);
        }
        if (scope == Scope::whole) {
            policy_.compact(pause, cause, cause == Cause::last_metadata);
        }
    });
    give_back_memory(scope == Scope::whole && gives_back_memory(cause));
}

void PauseRunner::inspect(const Callback<void()>& action) {
    const std::lock_guard turn{heap_.lock};
    stop_world([&](Pause& /*pause*/) { action(); });
}

void PauseRunner::hold_collections(ForkPlan& plan) {
    plan.hold(heap_.lock);
    plan.renew(leadership_);
    heap_.workers.prepare_fork(plan);
}

void PauseRunner::give_back_memory(bool requested) {
    TENURE_HOLDS(heap_.lock);
    unload_types(core_);
    Regions& regions = core_.memory.regions;
    Generations& generations = heap_.generations;
    const Config& config = core_.config;
    const std::optional<unsigned> free_percent = config.max_heap_free_ratio;
    const std::size_t floor = free_percent == 100U ? config.max_heap_bytes : config.min_heap_bytes;
    // Old holes are waste only if compacting has not closed them. A sweep's are about to be
    // refilled.
    if (collections.take_compacted()) {
        release_waste_if_due(
            regions,
            {&generations.eden, &generations.old, &generations.nursery, &generations.fixed}, floor);
    } else {
        release_waste_if_due(regions, {&generations.eden, &generations.nursery, &generations.fixed},
                             floor);
    }
    if (!requested) {
        // The old generation may be past its share, and eden needs room all the same.
        const std::size_t needed = regions.taken_bytes() + 2 * generations.eden_bytes();
        regions.uncommit_down_to(std::max({floor, needed, heap_.sizes.goal().committed_bytes()}));
    } else if (!free_percent) {
        release_free_memory(
            core_, {&generations.eden, &generations.old, &generations.nursery, &generations.fixed});
    } else if (*free_percent < 100) {
        const auto with_free_share = [&](std::size_t bytes) {
            return std::max(config.min_heap_bytes, bytes * 100 / (100 - *free_percent));
        };
        regions.uncommit_down_to(with_free_share(regions.taken_bytes()));
        release_idle_waste(
            regions,
            {&generations.eden, &generations.old, &generations.nursery, &generations.fixed},
            with_free_share(regions.usage().total()));
    }
}

} // namespace tenure::detail
