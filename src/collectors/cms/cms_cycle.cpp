#include "collectors/cms/cms_cycle.hpp"

#include "collectors/cms/cms_policy.hpp"

#include <cmath>

namespace tenure::detail {

bool CmsCycle::run() {
    const auto sweep = [&] { return marking_.sweep(thread_.workers, thread_.interrupt); };
    const auto reset = [&] {
        cycles_.resize_after_sweep();
        return true;
    };
    return thread_.phase(Phase::concurrent_mark, Activity::mark,
                         [&] { return mark() && cycles_.trace_from_cells(); }) &&
           thread_.phase(Phase::preclean, Activity::preclean, [&] { return preclean(); }) &&
           thread_.phase(Phase::abortable_preclean, Activity::abortable_preclean,
                         [&] { return preclean_until_midway(); }) &&
           thread_.pause_for(Phase::remark, Activity::pause_remark,
                             [&](Pause& pause) { remark(pause); }) &&
           thread_.phase(Phase::sweep, Activity::sweep, [&] { return thread_.steps(sweep); }) &&
           thread_.phase(Phase::reset, Activity::reset, [&] { return thread_.steps(reset); });
}

void CmsCycle::save_cards() {
    heap_.workers.for_each_index(memory_.regions.high_water(), [&](std::size_t region) {
        memory_.remembered().for_each_card(region, [&](Address card, std::uint64_t slots) {
            memory_.noted.add_block(card, slots);
        });
    });
}

bool CmsCycle::mark() {
    return thread_.steps([&] {
        return marking_.scan_survivors(thread_.workers, thread_.interrupt) &&
               marking_.trace(thread_.workers, thread_.interrupt);
    });
}

bool CmsCycle::shade_saved_slots(WorkerPool& workers, const Interrupt& interrupt) {
    const std::size_t count = memory_.regions.high_water();
    WorkCounter next;
    marking_.shade_in_parallel(workers, [&](const auto& shade) {
        for (std::size_t region = next.claim(); region < count; region = next.claim()) {
            if (memory_.noted.is_dirty(region)) {
                memory_.noted.drain(region, shade);
                if (interrupt()) {
                    return;
                }
            }
        }
    });
    return next.claimed() >= count;
}

bool CmsCycle::trace_from_saved_slots() {
    return thread_.steps([&] { return shade_saved_slots(thread_.workers, thread_.interrupt); }) &&
           mark();
}

// Refinement moves the written slots to the mod-union table, and arms them for the next store.
bool CmsCycle::preclean() {
    const CardRefiner::Settled save = [&](Slot slot, Address /*target*/) {
        memory_.noted.add(slot);
    };
    const auto start = [&] {
        cycles_.refiner.start();
        return true;
    };
    const auto refine = [&] {
        return cycles_.refiner.run(thread_.workers, thread_.interrupt, save);
    };
    return thread_.steps(start) && thread_.steps(refine) && trace_from_saved_slots();
}

bool CmsCycle::preclean_until_midway() {
    const Recorder& recorder = heap_.core.recorder;
    const Generations& generations = heap_.generations;
    const Instant start = Clock::now();
    const std::uint64_t collections = recorder.collection_count();
    std::uint64_t allocated = recorder.allocated_bytes();
    Instant allocated_at = start;
    for (double cleaned_at = generations.eden_share();;
         thread_.sleep_for(std::chrono::milliseconds{1})) {
        // A round for each quarter of eden, and one after each young pause.
        if (std::abs(generations.eden_share() - cleaned_at) >= 0.25) {
            cleaned_at = generations.eden_share();
            preclean();
        }
        const Instant now = Clock::now();
        if (std::exchange(allocated, recorder.allocated_bytes()) != recorder.allocated_bytes()) {
            allocated_at = now;
        }
        const PrecleanReading reading{.elapsed = now - start,
                                      .since_allocation = now - allocated_at,
                                      .young_pauses = recorder.collection_count() - collections,
                                      .eden_share = generations.eden_share(),
                                      .old_is_nearly_full = generations.room_for_copies() <
                                                                generations.eden_bytes() ||
                                                            cycles_.budget.is_outrun(),
                                      .is_urgent = cycles_.is_urgent()};
        const bool cut_short = !thread_.steps([] { return true; });
        if (cut_short || is_remark_due(heap_.core.config, reading)) {
            return trace_from_saved_slots();
        }
    }
}

// The slots of dead objects are traced too, so no slot in the card table points to what is swept.
void CmsCycle::remark(Pause& pause) {
    if (heap_.core.config.cms_scavenge_before_remark && heap_.generations.survivors_fit() &&
        !scavenge_(pause)) {
        return;
    }
    WorkerPool& workers = heap_.workers;
    marking_.shade_roots(heap_.all_stacks(), workers);
    marking_.shade_from_young(workers, true);
    save_cards();
    shade_saved_slots(workers, never);
    marking_.trace(workers, never);
    pause.end_step(Step::mark);
    marking_.shade_cells(heap_.weak);
    marking_.trace(workers, never);
    marking_.end_marking(heap_.weak, workers);
    pause.end_step(Step::process_references);
    heap_.generations.restart_old(marking_.epoch());
}

} // namespace tenure::detail
