#include "collectors/background/old_cycles.hpp"

#include "collectors/idle_policy.hpp"
#include "os/rules.hpp"

namespace tenure::detail {

OldCycles::OldCycles(GenerationalHeap& heap, PauseRunner& pauses, PausePolicy& pause_policy,
                     CyclePolicy& cycle_policy, const Setup& setup)
    : budget{heap, setup.threshold}, marking{heap.core.weak_parts(),
                                             *heap.core.roots,
                                             heap.marker,
                                             {setup.refills_old ? &heap.generations.old : nullptr,
                                              &heap.generations.fixed}},
      refiner{heap.core.memory, heap.core.threads},
      thread{heap,
             pauses,
             setup.threads,
             {.run_cycle = [this] { return cycle_policy_.run_cycle(); },
              .refine = [this] { cycle_policy_.refine(); },
              .after_cycle =
                  [this](std::optional<Duration> took) {
                      if (took) {
                          budget.forecast.cycle_took(*took);
                      }
                      cycle_policy_.plan_next();
                  }}},
      heap_{heap}, pauses_{pauses}, pause_policy_{pause_policy},
      cycle_policy_{cycle_policy}, activity_{setup.activity} {}

// Without the wait, a program that promotes faster than the cycle marks would grow the heap to
// -Xmx. The wait ends in time to leave most of the pause goal for the young pause that follows it.
Outcome OldCycles::make_room(const Request& request) {
    if (const std::uint32_t ended = thread.ended_count();
        budget.is_outrun() && thread.cycle_runs()) {
        const Instant start = Clock::now();
        thread.wait_while_ended_count_is(ended, std::chrono::microseconds{250} *
                                                    heap_.core.config.pause_goal_millis());
        heap_.core.recorder.count_delay(Activity::allocation_pacing, Clock::now() - start);
        // Young pauses that other threads have led meanwhile made no room in the old generation.
        if (!is_young(request.kind)) {
            return pauses_.make_room(
                {request.kind, request.bytes, heap_.core.recorder.collection_count()});
        }
    }
    return pauses_.make_room(request);
}

bool OldCycles::calls_for_cycle(Cause cause) const {
    switch (cause) {
    case Cause::explicit_request:
        return heap_.core.config.explicit_gc_invokes_concurrent;
    case Cause::periodic:
        return heap_.core.config.g1_periodic_gc_invokes_concurrent;
    default:
        return cause == Cause::external_memory || cause == Cause::metadata ||
               cause == Cause::idle || cause == Cause::remote_stubs;
    }
}

void OldCycles::collect(Scope scope, Cause cause) {
    if (scope == Scope::whole && calls_for_cycle(cause) && !stopped_) {
        collect_concurrently(cause);
        // An idle program has no further pauses that would compact what is left.
        if (cause != Cause::idle || !is_fragmented()) {
            return;
        }
    }
    pauses_.collect(scope, cause);
}

bool OldCycles::is_fragmented() const {
    const Regions::Usage usage = heap_.core.memory.regions.usage();
    return usage.old_taken - usage.humongous_taken >= 2 * usage.old + IdlePolicy::least_bytes;
}

// A cycle that is under way may keep what has died since it began, so this waits for the next.
void OldCycles::collect_concurrently(Cause cause) {
    const std::uint32_t wanted = thread.begun_count() + 1;
    if (cause == Cause::external_memory) {
        raise_to(last_urgent_, wanted);
    }
    for (std::uint32_t ended = thread.ended_count(); ended < wanted; ended = thread.ended_count()) {
        if (const std::lock_guard turn{heap_.lock};
            !thread.cycle_runs() && thread.begun_count() < wanted) {
            demanded_ = true;
            demanded_cause_ = cause;
            pauses_.stop_world([&](Pause& pause) { pause_policy_.collect_for(pause, {}, cause); });
            demanded_ = false;
            if (thread.begun_count() < wanted) {
                break; // that pause had to be a full one, which has done the cycle's work
            }
        }
        thread.wait_while_ended_count_is(ended);
    }
    const std::lock_guard turn{heap_.lock};
    pauses_.give_back_memory(gives_back_memory(cause));
}

bool OldCycles::wants_cycle(const Request& request, Cause cause, std::size_t more_bytes) const {
    return !thread.cycle_runs() && !stopped_ &&
           (demanded_ || cause == Cause::stress || budget.is_cycle_due(request, more_bytes));
}

std::uint64_t OldCycles::begin(Cause cause) {
    if (heap_.core.config.class_unloading_in_cycles) {
        heap_.core.types.begin_census(false);
    }
    marking.begin();
    budget.take_growth();
    began_ = Clock::now();
    began_on_request_ = demanded_ && gives_back_memory(demanded_cause_);
    marking.shade_roots(heap_.all_stacks(), heap_.workers);
    marking.list_survivors();
    const std::uint64_t id = thread.begin(activity_, cause);
    cycle_policy_.plan_next();
    return id;
}

YoungSample OldCycles::evacuate(Pause& pause, const EvacuationPlan& plan) {
    const std::size_t before = heap_.generations.old_bytes();
    const YoungSample sample = pauses_.collections.evacuate(pause, plan);
    budget.after_young(before, sample.result.promoted_bytes);
    if (!stopped_) {
        thread.place();
    }
    return sample;
}

void OldCycles::compact(Pause& pause, Cause cause, bool thorough) {
    if (const std::optional<Duration> age = thread.cut_short()) {
        budget.forecast.cycle_was_cut_short(*age);
    }
    const auto plan_next = [this] {
        budget.after_old();
        cycle_policy_.plan_next();
    };
    pauses_.collections.compact(pause, cause, thorough, plan_next, [this] { abandon(); });
}

void OldCycles::resize_after_sweep() {
    TENURE_HOLDS(heap_.lock);
    heap_.generations.recount_old();
    const std::size_t kept = heap_.generations.old_bytes();
    // What came since the cycle began was kept unexamined, but some of it may have been freed
    // again.
    const std::size_t unexamined = std::min(budget.take_growth(), kept / 2);
    heap_.sizes.after_old({.live_bytes = minus_or_zero(kept, marking.dying_bytes() + unexamined),
                           .kept_bytes = kept,
                           .took = Clock::now() - began_,
                           .was_requested = began_on_request_});
    budget.after_old();
    cycle_policy_.plan_next();
}

bool OldCycles::trace() {
    return thread.steps([&] { return marking.trace(thread.workers, thread.interrupt); });
}

bool OldCycles::trace_from_cells() {
    const auto shade = [&] {
        marking.shade_cells(heap_.weak);
        return true;
    };
    return thread.steps(shade) && trace();
}

void OldCycles::abandon() {
    cycle_policy_.drop_cycle();
    marking.conclude(heap_.workers);
}

void OldCycles::abandon_in_own_pause() {
    if (thread.cycle_runs()) {
        pauses_.stop_world([&](Pause& /*pause*/) { abandon(); });
    }
}

// A cycle's progress is on its thread's stack, so a forked child cannot go on with the cycle.
void OldCycles::hold_collections(ForkPlan& plan) {
    pauses_.hold_collections(plan);
    thread.workers.prepare_fork(plan);
    plan.on_first_use([this] {
        const std::lock_guard turn{heap_.lock};
        if (!thread.is_running()) {
            thread.cut_short();
            abandon_in_own_pause();
            thread.forget_cycle();
            cycle_policy_.plan_next();
        }
    });
    thread.prepare_fork(plan);
}

void OldCycles::stop() {
    {
        const std::lock_guard turn{heap_.lock};
        if (stopped_.exchange(true)) {
            return;
        }
        thread.cut_short();
        if (!marking.is_idle()) {
            abandon_in_own_pause();
        }
    }
    thread.stop();
}

} // namespace tenure::detail
