#include "collectors/concurrent/cycles.hpp"

#include "collectors/housekeeping.hpp"
#include "heap/pause.hpp"
#include "heap/verification.hpp"
#include "os/rules.hpp"
#include "spaces/waste.hpp"

namespace tenure::detail {

Cycle Cycles::begin(bool major, Cause cause) {
    TENURE_HOLDS(heap_.young.lock);
    verify_between_cycles(core_.config.verify_before_gc, "before a collection");
    const Cycle cycle{.id = core_.recorder.next_id(),
                      .activity = major ? Activity::major_collection : Activity::minor_collection,
                      .cause = cause,
                      .start = core_.recorder.mark(),
                      .major = major,
                      .promote_dense = relocation_.expects_lasting_eden()};
    if (major) {
        major_runs_ = true;
        last_major_start_ = cycle.start.time;
    }
    publish(Event::Kind::cycle_start, cycle);
    return cycle;
}

void Cycles::publish(Event::Kind kind, const Cycle& cycle) {
    HeapEvent event =
        core_.recorder.event(kind, cycle.id, cycle.activity, cycle.cause, cycle.start);
    event.generation = cycle.major ? Event::Generation::whole : Event::Generation::young;
    core_.recorder.publish(event);
}

void Cycles::end(const Cycle& cycle) {
    publish(Event::Kind::cycle, cycle);
    if (has_checkpoints_) {
        HeapEvent longest =
            core_.recorder.event(Event::Kind::checkpoint, cycle.id, Activity::longest_checkpoint,
                                 Cause::none, cycle.start);
        longest.duration = core_.threads.take_longest_checkpoint();
        core_.recorder.count_checkpoint(longest.duration);
        core_.recorder.publish(longest);
    }
    if (core_.config.verify_after_gc) {
        verify_between_cycles(true, "after a collection");
    }
}

void Cycles::run_minor(Cause cause) {
    const Cycle cycle = begin(false, cause);
    run_young(cycle);
    end(cycle);
}

Cycle Cycles::start_major(Cause cause) {
    const Cycle cycle = begin(true, cause);
    run_young(cycle);
    return cycle;
}

// A dead old object keeps young ones alive, and they keep old ones. Promoting all of them first
// lets one old marking find everything.
void Cycles::run_complete_major(Cause cause, bool thorough, bool needs_fixed_room) {
    Cycle cycle;
    {
        const std::lock_guard young{heap_.young.lock};
        cycle = begin(true, cause);
        cycle.thorough = thorough;
        cycle.promote_all = true;
        if (cause == Cause::explicit_request) {
            core_.finalizers.note_complete_collection();
        }
        Cycle promotion = cycle;
        promotion.major = false;
        promotion.needs_fixed_room = needs_fixed_room;
        run_young(promotion);
        run_young(cycle);
    }
    finish_major(cycle);
}

void Cycles::run_young(const Cycle& cycle) {
    demand_.young_started(cycle.promote_dense);
    before_young_();
    run_phase(core_.recorder, cycle, heap_.young, Activity::young_generation, [&] {
        marking_.mark_young(cycle);
        relocation_.relocate_young(cycle);
    });
    core_.recorder.count_young_collection();
    demand_.young_ended();
    waits_.wake();
}

void Cycles::finish_major(const Cycle& cycle) {
    std::size_t dying_bytes = 0;
    std::size_t marked_bytes = 0;
    run_phase(core_.recorder, cycle, heap_.old, Activity::old_generation, [&] {
        dying_bytes = marking_.mark_old(cycle);
        marked_bytes = relocation_.relocate_old(cycle);
    });
    demand_.old_ended({.took = Clock::now() - cycle.start.time,
                       .marked_bytes = marked_bytes,
                       .dying_bytes = dying_bytes,
                       .was_requested = gives_back_memory(cycle.cause)});
    core_.types.end_census();
    unload_types(core_);
    core_.recorder.count_old_collection();

    const std::lock_guard young{heap_.young.lock};
    const Config& config = core_.config;
    release_waste_if_due(
        heap_.memory.regions,
        {&heap_.current_eden(), &heap_.old_space, &heap_.current_nursery(), &heap_.current_fixed()},
        config.z_uncommit ? config.min_heap_bytes : config.max_heap_bytes);
    major_runs_ = false;
    end(cycle);
}

void Cycles::inspect(const Callback<void()>& action) {
    const Pause pause{core_};
    core_.for_each_thread([](HeapThread& thread) { thread.retire_buffers(); });
    const Epochs epochs = heap_.epochs;
    CardTable& cards = heap_.memory.cards[epochs.parity(colour::young_mark)];
    marking_.remember_unfinished_in(cards);
    core_.captures.resolve_all(
        heap_.memory, [](Object /*object*/) { return true; }, epochs.masks(false).good, cards);
    action();
}

// A young cycle beside an old one is not verified, since the old one is changing the heap.
void Cycles::verify_between_cycles(bool flag, const char* when) {
    if ((flag || core_.config.check_refs) && !major_runs_) {
        const auto verify = [&] { verify_if(core_, rules_, flag, when); };
        inspect(std::ref(verify));
    }
}

} // namespace tenure::detail
