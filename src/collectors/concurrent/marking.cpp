#include "collectors/concurrent/checkpoints.hpp"
#include "collectors/concurrent/concurrent_collector.hpp"

namespace tenure::detail {

void ConcurrentCollector::start_marking(const Cycle& cycle) {
    const Word pairs = colour::young_mark | (cycle.major ? colour::old_mark : 0);
    const Epochs next = epochs_.load().flipped(pairs);
    const std::uint32_t epoch = ++young_.mark_epoch;
    edens_[next.parity(colour::young_mark)].restart(epoch);
    young_.marking = true;
    if (cycle.major) {
        fixed_[next.parity(colour::old_mark)].restart(epoch);
        humongous_births_[next.parity(colour::old_mark)] = epoch;
        old_.mark_epoch = epoch;
        old_.marking = true;
        types.begin_census(false);
        // Before the flip: a destructor that ends after it may have handed its Refs on.
        finalizers.add_roots_to(old_.marker);
    }

    StartMarking checkpoint{stacks_};
    gather_stacks(cycle, young_, cycle.major ? "Pause Mark Start (Major)" : "Pause Mark Start",
                  checkpoint, pairs);

    // After the flip, when the threads have given back their buffers. Nothing is being copied into
    // a generation that starts marking.
    survivor_space_.restart(epoch);
    if (cycle.major) {
        old_space_.restart(epoch);
    }
    stacks_.sort(memory.regions.span());
    stacks_.resolve(memory, pinned_, [&](std::size_t region) {
        const bool young = is_young(memory.regions.kind(region));
        return (young || cycle.major) && young_.predates_marking(region);
    });
    for (const Object object : pinned_) {
        (healer_.is_young_object(object.address()) ? young_ : old_).marker.add(object);
    }
}

void ConcurrentCollector::mark_young(const Cycle& cycle) {
    core.phase_hook.reach(Phase::young_marking_started);
    const Word watched = colour::young_mark | (cycle.major ? colour::old_mark : 0);
    const auto make_follower = [&] {
        return YoungFollower{healer_, young_, epochs_, watched, cycle.promote_all};
    };
    WeakTracer tracer = weak_tracer(young_);
    tracer.drain = [&] { young_.marker.drain(young_.workers, make_follower); };
    phase(cycle, young_, "Concurrent Mark", [&] {
        {
            YoungFollower follow = make_follower();
            roots->for_each([&](Slot slot) {
                if (const Address target = follow(slot)) {
                    young_.marker.add(Object{target});
                }
            });
        }
        scan_remembered(watched);
        tracer.drain();
        young_.weak.begin(tracer, {.only_young = true, .clear_soft = cycle.thorough});
        tracer.drain();
    });
    for (core.phase_hook.reach(Phase::young_marking_drained); !try_end_marking(cycle, young_);
         core.phase_hook.reach(Phase::young_marking_drained)) {
        phase(cycle, young_, "Concurrent Mark Continue", tracer.drain);
    }
    core.phase_hook.reach(Phase::young_marking_ended);
    conclude_cells(young_, tracer, {});
}

void ConcurrentCollector::scan_remembered(Word watched) {
    const Epochs epochs = epochs_;
    CardTable& kept = memory.cards[epochs.parity(colour::young_mark)];
    CardTable& scanned = memory.cards[1 - epochs.parity(colour::young_mark)];
    std::atomic<std::size_t> next{0};

    const std::lock_guard gate{gate_};
    // Only now: until the gate opened, old relocation could move cards into new regions.
    const std::size_t region_count = memory.regions.high_water();
    young_.workers.run([&](unsigned /*worker*/) {
        YoungFollower follow{healer_, young_, epochs, watched, false};
        const auto scan = [&](Slot slot) {
            // A store may have passed its check on such a word, and be about to undo the arming.
            const bool unarmed_null = is_first_null(load_slot(slot));
            if (const Address target = follow(slot)) {
                follow.buffers.shaded_young.shade(young_.marker, target);
            }
            // Young bits stand for a young target, or for a constructor's store since the flip.
            if (unarmed_null || Epochs::has_young_bits(load_slot(slot))) {
                kept.add(slot);
            }
        };
        for (std::size_t region = next++; region < region_count; region = next++) {
            Forwarding* const table =
                old_.relocator.is_copying()
                    ? old_.relocator.set.find(memory.regions[region].span.start)
                    : nullptr;
            if (table == nullptr || table->finished) {
                scanned.drain(region, scan);
                continue;
            }
            // The slot that counts is the one in the holder's settled copy.
            scanned.drain(region, [&](Slot slot) {
                if (const Object holder = table->live_object_at(slot.address())) {
                    const Address moved =
                        old_.relocator.forward(*table, holder.address(), follow.buffers.copies);
                    scan(slot.moved(holder.address(), moved));
                }
            });
        }
    });
}

std::size_t ConcurrentCollector::mark_old(const Cycle& cycle) {
    core.phase_hook.reach(Phase::old_marking_started);
    const auto make_follower = [&] { return OldFollower{healer_, old_, epochs_}; };
    WeakTracer tracer = weak_tracer(old_);
    tracer.drain = [&] { old_.marker.drain(old_.workers, make_follower); };
    std::unique_lock young{young_.lock, std::defer_lock};
    phase(cycle, old_, "Concurrent Mark", [&] {
        tracer.drain();
        young.lock();
        old_.weak.begin(tracer, {.clear_soft = cycle.thorough});
        young.unlock();
        tracer.drain();
    });
    for (;;) {
        core.phase_hook.reach(Phase::old_marking_drained);
        young.lock();
        if (try_end_marking(cycle, old_)) {
            break;
        }
        young.unlock();
        phase(cycle, old_, "Concurrent Mark Continue", tracer.drain);
    }
    core.phase_hook.reach(Phase::old_marking_ended);
    if (!old_.weak.has_cells()) {
        young.unlock();
    }

    // No mutator can reach the dead, so marking from them needs no barrier.
    std::size_t dying_bytes = 0;
    const auto find_destructors = [&] {
        dying_bytes = finalizers.discover(old_.workers, &old_.marker, [&](std::size_t region) {
            return old_.predates_marking(region);
        });
    };
    phase(cycle, old_, "Concurrent Process Non-Strong",
          [&] { conclude_cells(old_, tracer, find_destructors); });
    finalizers.release();
    return dying_bytes;
}

// A thread can shade only what an unscanned object leads to. So if the marker was idle and a whole
// round brings it nothing, there is none, even though the threads answered at different times.
bool ConcurrentCollector::try_end_marking(const Cycle& cycle, Generation& generation) {
    FlushShaded checkpoint{healer_};
    generation.gate.prepare_to_close();
    threads.handshake(checkpoint, threads.masks());
    if (!pauseless_ && !generation.marker.has_work()) {
        synchronise(cycle, generation, "Pause Mark End", checkpoint, 0);
    }
    if (generation.marker.has_work() || !generation.gate.try_close()) {
        return false;
    }
    generation.marking = false;
    return true;
}

} // namespace tenure::detail
