#include "collectors/concurrent/marking.hpp"

#include "collectors/concurrent/followers.hpp"
#include "os/rules.hpp"

namespace tenure::detail {
namespace {

/// The colours that a cycle's mark start flips.
Word mark_pairs(const Cycle& cycle) {
    return colour::young_mark | (cycle.major ? colour::old_mark : 0);
}

class FlushShaded final : public Checkpoint {
public:
    explicit FlushShaded(const Healer& healer) : healer_{healer} {}

    void run(Mutator& mutator) noexcept override { healer_.flush(HeapThread::of(mutator).barrier); }

private:
    const Healer& healer_;
};

} // namespace

void ConcurrentMarking::start(const Cycle& cycle) {
    // The last resort before OutOfMemory must clear every soft reference, read or not.
    if (cycle.thorough) {
        young_.gate.seal();
        if (cycle.major) {
            old_.gate.seal();
        }
    }
    const Epochs next = heap_.epochs.load().flipped(mark_pairs(cycle));
    const std::uint32_t epoch = ++young_.mark_epoch;
    heap_.edens[next.parity(colour::young_mark)].restart(epoch);
    heap_.nurseries[next.parity(colour::young_mark)].restart(epoch);
    young_.marking_colour = next.good_among(colour::young_mark);
    // Before the flip: a destructor that ends after it may have stored its Refs elsewhere.
    core_.finalizers.for_each_young_due([&](Object object) { young_.marker.add(object); });
    if (cycle.major) {
        TENURE_HOLDS(old_.lock);
        heap_.fixed[next.parity(colour::old_mark)].restart(epoch);
        heap_.humongous_births[next.parity(colour::old_mark)] = epoch;
        old_.mark_epoch = epoch;
        old_.marking_colour = next.good_among(colour::old_mark);
        heap_.memory.in_place.note_old_cycle();
        core_.types.begin_census(false);
        core_.finalizers.for_each_due([&](Object object) {
            if (!heap_.healer.is_young_object(object.address())) {
                old_.marker.add(object);
            }
        });
    }

    core_.phase_hook.reach(Phase::young_marking_announced);
    const Activity pause =
        cycle.major ? Activity::pause_mark_start_major : Activity::pause_mark_start;
    changes_.change_and_read_stacks({cycle, young_, pause, mark_pairs(cycle)}, true);

    // After the flip, when the threads have given back their buffers. Nothing is being copied into
    // a generation that starts marking.
    heap_.survivor_space.restart(epoch);
    if (cycle.major) {
        heap_.old_space.restart(epoch);
    }
    changes_.stacks().resolve(heap_.memory, young_.workers, pinned_, [&](std::size_t region) {
        const bool young = is_young(heap_.memory.regions.kind(region));
        return (young || cycle.major) && young_.predates_marking(region);
    });
    for (const Object object : pinned_) {
        (heap_.healer.is_young_object(object.address()) ? young_ : old_).marker.add(object);
    }
    remember_unfinished();
    resolve_captures(cycle);
}

// Each Ref is stored as if its thread had done so just before the flip, so the marking will follow
// it. A Capture that was born since the flip is not scanned, and needs nothing yet: its thread held
// the object. One that points to an old object waits for an old cycle, since those may be moving
// now. One that points to a region which was taken since the flip waits too: see is_taken().
void ConcurrentMarking::resolve_captures(const Cycle& cycle) {
    const Regions& regions = heap_.memory.regions;
    const auto is_due = [&](PendingCaptures::Entry entry) {
        const RegionKind kind = regions.kind_at(entry.address);
        return young_.predates_marking(regions.index_of(entry.capture)) &&
               (is_young(kind) || (is_old(kind) && cycle.major)) &&
               young_.predates_marking(regions.index_of(entry.address));
    };
    const Epochs before = heap_.epochs.load().flipped(mark_pairs(cycle));
    core_.captures.resolve(
        heap_.memory, is_due, [](Object /*object*/) { return true; }, before.masks(false).good,
        heap_.memory.cards[before.parity(colour::young_mark)]);
}

// Only the nursery is promoted while pinned. What a constructor has stored so far belongs in the
// table that this cycle is about to scan.
void ConcurrentMarking::remember_unfinished() {
    unfinished_.remember(heap_.memory.cards[1 - heap_.epochs.load().parity(colour::young_mark)]);
    unfinished_.forget_finished();
    for (const Object object : pinned_) {
        if (heap_.memory.regions.kind_at(object.address()) == RegionKind::nursery) {
            unfinished_.add(object);
        }
    }
}

// A cycle that promotes everything for an old one leaves the dead to that, which then finds the old
// objects that only they refer to as well.
void ConcurrentMarking::keep_for_destructors(const Cycle& cycle) {
    YoungDestructorSearch& search = core_.finalizers.young_search();
    search.begin(young_.mark_epoch, !cycle.promote_all || cycle.major);
    young_.marker.gather(young_.workers, [&](Marker::Finds& found) {
        YoungFollower follow{heap_.healer, young_, heap_.epochs, mark_pairs(cycle), false};
        const auto scan = [&](Object dead) {
            young_.marker.note_marked(dead, found);
            dead.for_each_slot([&](Slot slot) {
                const Address target = follow.follow_unshared(slot);
                if (target != 0 && !heap_.memory.marks.is_marked(target)) {
                    found.push_back(target);
                }
            });
        };
        search.work(found.worker, scan);
    });
}

void ConcurrentMarking::mark_young(const Cycle& cycle) {
    TENURE_HOLDS(young_.lock);
    heap_.assists.forget_offers();
    start(cycle);
    core_.phase_hook.reach(Phase::young_marking_started);
    const auto make_follower = [&] {
        return YoungFollower{heap_.healer, young_, heap_.epochs, mark_pairs(cycle),
                             cycle.promote_all || cycle.promote_dense};
    };
    WeakTracer tracer = cells_.tracer_for(young_);
    tracer.drain = [&] {
        young_.marker.drain_with_help(young_.workers, make_follower, heap_.assists);
    };
    run_phase(core_.recorder, cycle, young_, Activity::mark, [&] {
        scan_roots(cycle);
        scan_remembered(cycle);
        tracer.drain();
        young_.weak.begin(tracer, {.only_young = true, .clear_soft = cycle.thorough});
        tracer.drain();
    });
    for (;;) {
        core_.phase_hook.reach(Phase::young_marking_drained);
        if (try_end(cycle, young_)) {
            break;
        }
        run_phase(core_.recorder, cycle, young_, Activity::mark_continue, tracer.drain);
    }
    core_.phase_hook.reach(Phase::young_marking_ended);
    cells_.conclude(young_, tracer, [&] { keep_for_destructors(cycle); });
    core_.finalizers.release_young();
    heap_.forget_dead_captures(young_);
}

// As with a card, a Root is remembered for as long as its word has young colour bits. Any other
// points to an old object, and no flip of the young colours concerns it.
void ConcurrentMarking::scan_roots(const Cycle& cycle) {
    const Epochs epochs = heap_.epochs;
    const unsigned parity = epochs.parity(colour::young_mark);
    RootTable::Cursor remembered = RootTable::Cursor::over_remembered(*core_.roots, 1 - parity);
    RootTable::Cursor all = RootTable::Cursor::over_all(*core_.roots);
    young_.marker.gather(young_.workers, [&](Marker::Finds& found) {
        YoungFollower follow{heap_.healer, young_, epochs, mark_pairs(cycle), false};
        const auto scan = [&](const Word* root) {
            if (const Address target = follow(root)) {
                found.push_back(target);
            }
            if (Epochs::has_young_bits(load_slot(root))) {
                RootTable::remember(root, parity);
            }
        };
        remembered.visit_pages(scan);
        if (cycle.major) {
            all.visit_pages(scan);
        }
    });
}

void ConcurrentMarking::scan_remembered(const Cycle& cycle) {
    HeapMemory& memory = heap_.memory;
    const Epochs epochs = heap_.epochs;
    CardTable& kept = memory.cards[epochs.parity(colour::young_mark)];
    CardTable& scanned = memory.cards[1 - epochs.parity(colour::young_mark)];
    WorkCounter next;

    const std::lock_guard still{heap_.old_objects_lock};
    // Read under the lock: until then, the old relocation could move cards into new regions.
    const std::size_t region_count = memory.regions.high_water();
    young_.marker.gather(young_.workers, [&](Marker::Finds& found) {
        YoungFollower follow{heap_.healer, young_, epochs, mark_pairs(cycle), false};
        const auto scan = [&](Slot slot) {
            // A store to a never-written null skips the barrier, and may overwrite the arming that
            // follow() adds. The card is kept, so that the next cycle sees that store.
            const bool unarmed_null = load_slot(slot).is_first_null();
            if (const Address target =
                    cycle.major ? follow.follow_leaving_old(slot) : follow(slot)) {
                found.push_back(target);
            }
            // Young bits stand for a young target, or for a constructor's store since the flip.
            if (unarmed_null || Epochs::has_young_bits(load_slot(slot))) {
                kept.add(slot);
            }
        };
        for (std::size_t region = next.claim(); region < region_count; region = next.claim()) {
            Forwarding* const table =
                old_.relocator.is_copying() ? old_.relocator.set.of_region(region) : nullptr;
            if (table == nullptr || table->finished) {
                scanned.drain(region, scan);
                continue;
            }
            // The region is being evacuated, so the slot that counts is in the holder's final copy.
            scanned.drain(region, [&](Slot slot) {
                if (const Object holder = table->live_object_at(slot.address())) {
                    const Address moved = old_.relocator.forward(
                        *table, StaleAddress{holder.address()}, follow.buffers.copies);
                    scan(slot.moved(holder.address(), moved));
                }
            });
        }
    });
}

std::size_t ConcurrentMarking::mark_old(const Cycle& cycle) {
    TENURE_HOLDS(old_.lock);
    core_.phase_hook.reach(Phase::old_marking_started);
    const auto make_follower = [&] { return OldFollower{heap_.healer, old_, heap_.epochs}; };
    WeakTracer tracer = cells_.tracer_for(old_);
    tracer.drain = [&] { old_.marker.drain(old_.workers, make_follower); };
    std::unique_lock young{young_.lock, std::defer_lock};
    run_phase(core_.recorder, cycle, old_, Activity::mark, [&] {
        tracer.drain();
        young.lock();
        old_.weak.begin(tracer, {.clear_soft = cycle.thorough});
        young.unlock();
        tracer.drain();
    });
    for (;;) {
        core_.phase_hook.reach(Phase::old_marking_drained);
        young.lock();
        if (try_end(cycle, old_)) {
            break;
        }
        young.unlock();
        run_phase(core_.recorder, cycle, old_, Activity::mark_continue, tracer.drain);
    }
    core_.phase_hook.reach(Phase::old_marking_ended);
    if (!old_.weak.has_cells()) {
        young.unlock();
    }

    // No mutator can reach the dead, so marking from them needs no barrier.
    std::size_t dying_bytes = 0;
    const auto find_destructors = [&] {
        // In this order: a region that is being taken gets its birth before its kind.
        const auto is_marked_region = [&](std::size_t region) {
            return is_old(heap_.memory.regions.kind(region)) && old_.predates_marking(region);
        };
        dying_bytes = core_.finalizers.discover(
            old_.workers, is_marked_region,
            [&](std::span<const Address> dead) { old_.marker.offer(dead); });
    };
    run_phase(core_.recorder, cycle, old_, Activity::process_non_strong,
              [&] { cells_.conclude(old_, tracer, find_destructors); });
    core_.finalizers.release();
    return dying_bytes;
}

// Marking termination. A thread can shade only what an unscanned object leads to. So if the marker
// was idle and a whole round of checkpoints brings it nothing, no such object is left, even though
// the threads answered at different times.
bool ConcurrentMarking::try_end(const Cycle& cycle, Generation& generation) {
    FlushShaded checkpoint{heap_.healer};
    generation.gate.prepare_to_close();
    core_.threads.handshake(checkpoint, core_.threads.masks());
    if (!changes_.is_pauseless() && !generation.marker.has_work()) {
        changes_.change({cycle, generation, Activity::pause_mark_end}, checkpoint);
    }
    if (generation.marker.has_work() || !generation.gate.try_close()) {
        return false;
    }
    generation.marking_colour = 0;
    return true;
}

} // namespace tenure::detail
