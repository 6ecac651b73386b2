#include "collectors/g1/g1_cycle.hpp"

namespace tenure::detail {

bool G1Cycle::run() {
    WorkerPool& workers = thread_.workers;
    const auto scan_roots = [&] { return marking_.scan_survivors(workers, thread_.interrupt); };
    const auto scrub = [&] { return marking_.sweep(workers, thread_.interrupt, true); };
    const auto rebuild = [&] { return mixed_.rebuild(workers, thread_.interrupt); };

    bool going = thread_.phase(Phase::root_region_scan, Activity::scan_root_regions,
                               [&] { return thread_.steps(scan_roots); });
    while (going && marking_.is_marking()) {
        going = thread_.phase(Phase::concurrent_mark, Activity::mark, [&] { return mark(); }) &&
                thread_.pause_for(Phase::remark, Activity::pause_remark,
                                  [&](Pause& pause) { remark(pause); });
    }
    return going && thread_.phase(Phase::sweep, Activity::scrub_regions, [&] {
        return thread_.steps(scrub);
    }) && thread_.pause_for(Phase::cleanup, Activity::pause_cleanup, [&](Pause& /*pause*/) {
        cleanup();
    }) && thread_.phase(Phase::rebuild, Activity::rebuild_remembered_sets, [&] {
        return thread_.steps(rebuild);
    });
}

bool G1Cycle::mark() {
    const auto gather_shaded = [&] {
        heap_.core.threads.handshake(G1Barriers::flush_shaded);
        return true;
    };
    return cycles_.trace() && cycles_.trace_from_cells() && thread_.steps(gather_shaded) &&
           cycles_.trace();
}

// If the last shaded objects lead to more than the goal allows, marking goes on concurrently.
void G1Cycle::remark(Pause& pause) {
    heap_.core.threads.for_each(G1Barriers::flush_shaded);
    marking_.shade_cells(heap_.weak);
    const Instant deadline = Clock::now() + remark_limit_;
    const bool complete = marking_.trace(heap_.workers, [&] { return Clock::now() > deadline; });
    pause.end_step(Step::mark);
    if (complete) {
        marking_.end_marking(heap_.weak, heap_.workers);
        pause.end_step(Step::process_references);
    }
}

void G1Cycle::cleanup() {
    marking_.conclude(heap_.workers);
    mixed_.select(marking_, cycles_.budget.capacity());
    cycles_.resize_after_sweep();
}

void G1Cycle::refine() {
    RememberedSets& sets = heap_.core.memory.sets;
    const CardRefiner::Settled note = [&](Slot slot, Address target) { sets.add(slot, target); };
    const Interrupt pause_waits = [&] { return heap_.lock.is_wanted(); };
    const std::lock_guard turn{heap_.lock};
    cycles_.refiner.start();
    if (cycles_.refiner.run(thread_.workers, pause_waits, note)) {
        // Slots that point to young objects stay in the card table. Raising the threshold keeps
        // refinement from rescanning them over and over.
        barriers_.refine_no_sooner_than(2 * cycles_.refiner.kept_count());
    }
}

} // namespace tenure::detail
