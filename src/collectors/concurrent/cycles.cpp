#include "collectors/concurrent/concurrent_collector.hpp"
#include "heap/pause.hpp"

namespace tenure::detail {

ConcurrentCollector::Cycle ConcurrentCollector::begin_cycle(bool major, std::string_view cause) {
    verify_between_cycles(config.verify_before_gc, "before a collection");
    Cycle cycle;
    cycle.id = recorder.next_id();
    cycle.name = major ? "Major Collection" : "Minor Collection";
    cycle.cause = cause;
    cycle.start = recorder.mark();
    cycle.major = major;
    if (major) {
        old_cycle_runs_ = true;
        last_major_ = cycle.start.time;
    }
    publish_cycle(Event::Kind::cycle_start, cycle);
    return cycle;
}

void ConcurrentCollector::publish_cycle(Event::Kind kind, const Cycle& cycle) {
    Event event = recorder.event(kind, cycle.id, cycle.name, cycle.cause, cycle.start);
    event.generation = cycle.major ? Event::Generation::whole : Event::Generation::young;
    recorder.publish(event);
}

void ConcurrentCollector::phase(const Cycle& cycle, const Generation& generation,
                                std::string_view name, const std::function<void()>& work) {
    const Recorder::Mark start = recorder.mark();
    if (name.ends_with("Generation")) {
        recorder.report(Event::Kind::phase_start, cycle.id, name, generation.kind, start);
    }
    work();
    recorder.report(Event::Kind::phase, cycle.id, name, generation.kind, start);
}

void ConcurrentCollector::end_cycle(const Cycle& cycle) {
    publish_cycle(Event::Kind::cycle, cycle);
    if (pauseless_) {
        Event longest = recorder.event(Event::Kind::checkpoint, cycle.id, "Longest Checkpoint", {},
                                       cycle.start);
        longest.duration = threads.take_longest_checkpoint();
        recorder.count_checkpoint(longest.duration);
        recorder.publish(longest);
    }
    if (config.verify_after_gc) {
        verify_between_cycles(true, "after a collection");
    }
}

void ConcurrentCollector::run_minor(std::string_view cause) {
    const Cycle cycle = begin_cycle(false, cause);
    run_young(cycle);
    end_cycle(cycle);
}

// A dead old object keeps young ones alive, and they keep old ones. Promoting all first lets one
// old cycle find everything.
void ConcurrentCollector::run_complete_major(std::string_view cause, bool thorough) {
    Cycle cycle;
    {
        const std::lock_guard young{young_.lock};
        cycle = begin_cycle(true, cause);
        cycle.thorough = thorough;
        cycle.promote_all = true;
        Cycle promotion = cycle;
        promotion.major = false;
        run_young(promotion);
        run_young(cycle);
    }
    run_old(cycle);
}

void ConcurrentCollector::run_young(const Cycle& cycle) {
    {
        const std::lock_guard lock{director_lock_};
        director_.young_started(reading());
    }
    place_threads();
    ++young_cycles_begun_;
    young_cycle_runs_ = true;

    phase(cycle, young_, "Young Generation", [&] {
        start_marking(cycle);
        mark_young(cycle);
        phase(cycle, young_, "Concurrent Select Relocation Set", [&] { select_young(cycle); });
        start_relocation(cycle, young_);
        phase(cycle, young_, "Concurrent Relocate", [&] { relocate_young(); });
    });

    {
        const std::lock_guard lock{director_lock_};
        director_.young_ended(reading());
        trigger_bytes_ = director_.trigger_bytes();
    }
    recorder.count_young_collection();
    young_cycle_runs_ = false;
    ++young_cycles_ended_;
    note_freed();
}

void ConcurrentCollector::run_old(const Cycle& cycle) {
    std::size_t dying_bytes = 0;
    phase(cycle, old_, "Old Generation", [&] {
        dying_bytes = mark_old(cycle);
        phase(cycle, old_, "Concurrent Select Relocation Set", [&] { select_old(cycle); });
        {
            const std::lock_guard young{young_.lock};
            start_relocation(cycle, old_);
        }
        phase(cycle, old_, "Concurrent Relocate", [&] { relocate_old(); });
    });

    {
        const std::lock_guard lock{director_lock_};
        director_.old_ended(reading(), Clock::now() - cycle.start.time, dying_bytes);
    }
    types.end_census();
    unload_types(core);
    recorder.count_old_collection();
    const std::lock_guard young{young_.lock};
    old_cycle_runs_ = false;
    end_cycle(cycle);
}

void ConcurrentCollector::synchronise(const Cycle& cycle, const Generation& generation,
                                      std::string_view pause_name, Checkpoint& checkpoint,
                                      Word flipped_pairs) {
    const Epochs epochs = epochs_.load().flipped(flipped_pairs);
    if (pauseless_) {
        threads.handshake(checkpoint, epochs.masks(pauseless_));
    } else {
        Pause pause{core};
        threads.for_each([&](Mutator& mutator) { checkpoint.run(mutator); });
        threads.set_masks(epochs.masks(pauseless_));
        pause.record(cycle.id, pause_name, {}, generation.kind);
    }
    epochs_ = epochs;
}

void ConcurrentCollector::gather_stacks(const Cycle& cycle, const Generation& generation,
                                        std::string_view pause_name, Checkpoint& checkpoint,
                                        Word flipped_pairs) {
    threads.side_stacks.begin_gathering();
    synchronise(cycle, generation, pause_name, checkpoint, flipped_pairs);
    threads.side_stacks.end_gathering([&](auto words) { stacks_.add(words); });
}

void ConcurrentCollector::run_collection(Scope scope, std::string_view cause) {
    if (scope == Scope::young) {
        const std::lock_guard young{young_.lock};
        run_minor(cause);
        return;
    }
    // On the collector's own thread, which keeps off the program's processors.
    const auto task = [&] {
        run_complete_major(cause, cause == causes::last_metadata);
        if (config.z_uncommit && causes::gives_back_memory(cause)) {
            const std::lock_guard young{young_.lock};
            release_free_memory(core, {&current_eden(), &old_space_, &current_fixed()});
        }
    };
    old_.lock.lock();
    hand_to_old_thread(std::ref(task));
    // Granted when the old thread has let go, of the lock and of the task.
    old_.lock.lock();
    old_.lock.unlock();
    note_freed();
}

void ConcurrentCollector::inspect(const std::function<void()>& action) {
    {
        const std::lock_guard old{old_.lock};
        const std::lock_guard young{young_.lock};
        inspect_locked(action);
    }
    note_freed();
}

void ConcurrentCollector::inspect_locked(const std::function<void()>& action) {
    const Pause pause{core};
    core.for_each_thread([](HeapThread& thread) { thread.retire_buffers(); });
    action();
}

// A young cycle beside an old one is not verified, since that one is changing the heap.
void ConcurrentCollector::verify_between_cycles(bool flag, const char* when) {
    if ((flag || config.check_refs) && !old_cycle_runs_) {
        inspect_locked([&] { verify_if(core, *this, flag, when); });
    }
}

} // namespace tenure::detail
