#include "collectors/cms/cms_collector.hpp"

#include "collectors/cms/cms_policy.hpp"

namespace tenure::detail {
namespace {

/// A young pause grows with eden, so unless a flag sizes it, it is capped for each worker.
constexpr std::size_t young_bytes_per_worker = 64 * mib;

GenerationSizes::Policy size_policy(const Config& config) {
    GenerationSizes::Policy policy{.promotes_lasting = true};
    if (!config.new_ratio && !config.max_new_size) {
        policy.max_young_bytes = young_bytes_per_worker * config.parallel_gc_threads;
    }
    return policy;
}

} // namespace

CmsCollector::CmsCollector(HeapCore& heap)
    : BackgroundCollector{heap,
                          {.sizes = size_policy(heap.config),
                           .threads = heap.config.concurrent_threads(),
                           .refills_old = true,
                           .cycle_name = "Concurrent Cycle"}} {
    plan_next();
}

std::size_t CmsCollector::cycle_threshold(const OldRoom& room) const {
    return cms_threshold(config, forecast_, room);
}

std::string_view CmsCollector::cause_of_full() const {
    return marking_.is_idle() ? causes::allocation_failure : "Concurrent Mode Failure";
}

void CmsCollector::collect_for(Pause& pause, const Request& request, std::string_view cause) {
    const std::string_view failure = cause_of_full();
    const bool ample = memory.regions.free_bytes() + old_.hole_bytes() >= expected_survivors();
    if (!marking_.is_idle() && !marking_.is_marking() && !(ample && has_room_for_young(cause))) {
        // The room may be there, in what is not swept yet.
        marking_.conclude(workers_);
        plan_next();
    }
    if (!has_room_for_young(cause)) {
        compact(pause, failure);
    } else if (scavenge(pause, cause) && wants_cycle(request, cause)) {
        const std::uint64_t id = begin_cycle(cause);
        marking_.shade_from(RegionKind::eden, workers_);
        pause.record(id, "Pause Initial Mark", {}, Event::Generation::old);
    }
}

bool CmsCollector::scavenge(Pause& pause, std::string_view cause) {
    if (marking_.is_marking()) {
        save_cards();
    }
    const YoungSample sample = collect_young(pause, sizes_.evacuation_plan());
    if (marking_.is_marking()) {
        // Remark would find these too, but then it would have to trace all that they lead to.
        marking_.shade_roots(stacks_);
        marking_.list_survivors();
    }
    sizes_.after_young(sample);
    plan_next();
    pause.record_young(recorder.next_id(), "Pause Young", cause, sample.result,
                       sizes_.tenuring_threshold());
    if (sample.result.failed) {
        compact(pause, "Promotion Failed");
    }
    return !sample.result.failed;
}

void CmsCollector::save_cards() {
    for (std::size_t region = 0; region < memory.regions.high_water(); ++region) {
        memory.remembered().for_each_card(region, [&](Address card, std::uint64_t slots) {
            memory.noted.add_block(card, slots);
        });
    }
}

bool CmsCollector::run_cycle() {
    const auto sweep = [&] { return marking_.sweep(background_workers_, interrupt_); };
    const auto reset = [&] {
        resize_after_sweep();
        return true;
    };
    return phase(Phase::concurrent_mark, "Concurrent Mark",
                 [&] { return mark() && trace_from_cells(); }) &&
           phase(Phase::preclean, "Concurrent Preclean", [&] { return preclean(); }) &&
           phase(Phase::abortable_preclean, "Concurrent Abortable Preclean",
                 [&] { return preclean_until_midway(); }) &&
           pause_for(Phase::remark, "Pause Remark", [&](Pause& pause) { remark(pause); }) &&
           phase(Phase::sweep, "Concurrent Sweep", [&] { return steps(sweep); }) &&
           phase(Phase::reset, "Concurrent Reset", [&] { return steps(reset); });
}

bool CmsCollector::mark() {
    return steps([&] {
        return marking_.scan_survivors(interrupt_) &&
               marking_.trace(background_workers_, interrupt_);
    });
}

bool CmsCollector::shade_saved_slots(const Interrupt& interrupt) {
    for (std::size_t region = 0; region < memory.regions.high_water(); ++region) {
        if (memory.noted.is_dirty(region)) {
            memory.noted.drain(region, [&](Slot slot) { marking_.shade(slot); });
            if (interrupt()) {
                return false;
            }
        }
    }
    return true;
}

bool CmsCollector::preclean() {
    const CardRefiner::Settled shade = [&](Slot slot, Address /*target*/) { marking_.shade(slot); };
    const auto start = [&] {
        refiner_.start();
        return true;
    };
    return steps(start) && steps([&] { return refiner_.run(interrupt_, shade); }) &&
           steps([&] { return shade_saved_slots(interrupt_); }) && mark();
}

bool CmsCollector::preclean_until_midway() {
    const Instant start = Clock::now();
    const std::uint64_t collections = recorder.collection_count();
    std::uint64_t allocated = recorder.allocated_bytes();
    Instant allocated_at = start;
    for (double cleaned_at = eden_share();; sleep_for(std::chrono::milliseconds{1})) {
        // A round for each quarter of eden, and one after each young pause.
        if (std::abs(eden_share() - cleaned_at) >= 0.25) {
            cleaned_at = eden_share();
            preclean();
        }
        const Instant now = Clock::now();
        if (std::exchange(allocated, recorder.allocated_bytes()) != recorder.allocated_bytes()) {
            allocated_at = now;
        }
        const std::size_t room = memory.regions.free_bytes() + old_.hole_bytes();
        const PrecleanReading reading{.elapsed = now - start,
                                      .since_allocation = now - allocated_at,
                                      .young_pauses = recorder.collection_count() - collections,
                                      .eden_share = eden_share(),
                                      .old_is_nearly_full = room < eden_bytes_};
        if (!steps([] { return true; }) || is_remark_due(config, reading)) {
            return steps([&] { return shade_saved_slots(interrupt_); }) && mark();
        }
    }
}

// Dead holders' slots count too, so no slot in the card table points to what the sweep frees.
void CmsCollector::remark(Pause& pause) {
    if (config.cms_scavenge_before_remark && survivors_fit() &&
        !scavenge(pause, "CMS Final Remark")) {
        return;
    }
    marking_.shade_roots(stacks_);
    marking_.shade_from(RegionKind::eden, workers_);
    marking_.shade_from(RegionKind::survivor, workers_);
    save_cards();
    shade_saved_slots(never);
    marking_.trace(workers_, never);
    pause.end_step("Mark");
    marking_.shade_cells(weak_);
    marking_.trace(workers_, never);
    marking_.end_marking(weak_, workers_);
    pause.end_step("Process References");
    restart_old_spaces();
}

} // namespace tenure::detail
