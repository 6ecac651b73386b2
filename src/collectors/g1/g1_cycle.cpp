#include "collectors/g1/g1_collector.hpp"

namespace tenure::detail {

bool G1Collector::run_cycle() {
    const auto scan_roots = [&] { return marking_.scan_survivors(interrupt_); };
    const auto scrub = [&] { return marking_.sweep(background_workers_, interrupt_, true); };
    bool going = phase(Phase::root_region_scan, "Concurrent Scan Root Regions",
                       [&] { return steps(scan_roots); });
    while (going && marking_.is_marking()) {
        going = phase(Phase::concurrent_mark, "Concurrent Mark", [&] { return mark(); }) &&
                pause_for(Phase::remark, "Pause Remark", [&](Pause& pause) { remark(pause); });
    }
    return going && phase(Phase::sweep, "Concurrent Scrub Regions", [&] { return steps(scrub); }) &&
           pause_for(Phase::cleanup, "Pause Cleanup", [&](Pause& /*pause*/) { cleanup(); }) &&
           phase(Phase::rebuild, "Concurrent Rebuild Remembered Sets",
                 [&] { return steps([&] { return rebuild(); }); });
}

void G1Collector::flush_shaded(Mutator& mutator) {
    HeapThread& thread = HeapThread::of(mutator);
    thread.barrier.shaded_old.flush(static_cast<G1Collector&>(thread.core.policy()).marker_);
}

bool G1Collector::mark() {
    const auto trace = [&] { return marking_.trace(background_workers_, interrupt_); };
    const auto gather = [&] {
        threads.handshake(flush_shaded);
        return true;
    };
    return steps(trace) && trace_from_cells() && steps(gather) && steps(trace);
}

// If the last shaded objects lead to more than the goal allows, marking goes on concurrently.
void G1Collector::remark(Pause& pause) {
    threads.for_each(flush_shaded);
    marking_.shade_cells(weak_);
    const Instant deadline = Clock::now() + from_seconds(aim_seconds_);
    const bool complete = marking_.trace(workers_, [&] { return Clock::now() > deadline; });
    pause.end_step("Mark");
    if (complete) {
        marking_.end_marking(weak_, workers_);
        pause.end_step("Process References");
    }
}

void G1Collector::cleanup() {
    marking_.conclude(workers_);
    for (std::size_t region = 0; region < memory.regions.high_water(); ++region) {
        const std::size_t live = memory.regions[region].used;
        if (memory.regions.kind(region) == RegionKind::old && marking_.predates(region) &&
            candidates_.is_sparse(live)) {
            candidates_.add({region, live});
            memory.sets.watch(region, std::numeric_limits<std::uint32_t>::max());
        }
    }
    price_candidates();
    candidates_.rank(std::min(config.max_heap_bytes, capacity()),
                     [&](std::size_t region) { memory.sets.forget(region); });
    if (!candidates_.empty()) {
        // The rebuild walks the regions that do not move, and then offers their gaps again.
        fixed_.restart(marking_.epoch());
        rebuilding_.restart(is_old);
    }
    resize_after_sweep();
}

// Stores and promotions since the cleanup reach the sets through the card table and the evacuator.
bool G1Collector::rebuild() {
    const auto note = [&](Slot slot) {
        const Address target = target_of(load_slot(slot));
        if (target != 0 && memory.regions.kind_at(target) == RegionKind::old) {
            memory.sets.add(slot, target);
        }
    };
    const auto reopen = [&](std::size_t region) {
        if (memory.regions.kind(region) == RegionKind::fixed) {
            fixed_.add_holes_of(region);
        }
    };
    if (!rebuilding_.run(interrupt_, note, reopen)) {
        return false;
    }
    sets_complete_ = true;
    price_candidates();
    candidates_.rank(0, [](std::size_t /*region*/) {});
    return true;
}

void G1Collector::do_chore() {
    const CardRefiner::Settled note = [&](Slot slot, Address target) {
        memory.sets.add(slot, target);
    };
    const Interrupt pause_waits = [&] { return lock_.is_wanted(); };
    const std::lock_guard turn{lock_};
    refiner_.start();
    if (refiner_.run(pause_waits, note)) {
        // Slots that point to young objects stay, and must not be gone through again and again.
        raise_to(refine_at_, 2 * refiner_.kept_count());
    }
}

} // namespace tenure::detail
