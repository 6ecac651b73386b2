#include "collectors/background/background_collector.hpp"

namespace tenure::detail {

void BackgroundCollector::signal() {
    ++signal_;
    os::wake_all(signal_);
}

void BackgroundCollector::want_chore() {
    if (!chore_wanted_.exchange(true)) {
        signal();
    }
}

void BackgroundCollector::serve_chore() {
    if (chore_wanted_.exchange(false)) {
        const Instant start = Clock::now();
        do_chore();
        next_chore_ = Clock::now() + (Clock::now() - start);
    }
}

void BackgroundCollector::serve() {
    for (;;) {
        const std::uint32_t seen = signal_;
        const bool ending = ending_;
        serve_chore();
        if (cycle_runs()) {
            complete_cycle();
        } else if (ending) {
            return;
        } else {
            os::wait_while_equal(signal_, seen);
        }
    }
}

void BackgroundCollector::complete_cycle() {
    {
        // The pause that began the cycle reports itself first.
        const std::lock_guard turn{lock_};
        recorder.publish(cycle_);
    }
    const bool completed = run_cycle();

    const std::lock_guard turn{lock_};
    Event end =
        recorder.event(Event::Kind::cycle, cycle_.id, cycle_.name, cycle_.cause, cycle_start_);
    end.generation = Event::Generation::old;
    if (completed && !cycle_is_over_) {
        forecast_.cycle_took(end.duration);
        recorder.count_old_collection();
        types.end_census();
        unload_types(core);
    }
    recorder.publish(end);
    ++cycles_ended_;
    plan_next();
    os::wake_all(cycles_ended_);
}

bool BackgroundCollector::steps(const std::function<bool()>& job) {
    for (;;) {
        if (is_chore_due()) {
            serve_chore();
        }
        const std::lock_guard turn{lock_};
        if (cycle_is_over_ || job()) {
            return !cycle_is_over_;
        }
    }
}

bool BackgroundCollector::phase(Phase point, std::string_view name,
                                const std::function<bool()>& work) {
    const Recorder::Mark start = recorder.mark();
    recorder.report(Event::Kind::phase_start, cycle_.id, name, Event::Generation::old, start);
    core.phase_hook.reach(point);
    const bool completed = work();
    recorder.report(Event::Kind::phase, cycle_.id, name, Event::Generation::old, start);
    return completed;
}

bool BackgroundCollector::pause_for(Phase point, std::string_view name,
                                    const std::function<void(Pause&)>& job) {
    core.phase_hook.reach(point);
    return steps([&] {
        Pause pause{core, [this] { after_pause(); }};
        prepare_pause();
        job(pause);
        if (config.verify_after_gc) {
            verify_if(core, *this, true, "after a pause of a concurrent cycle");
        }
        pause.record(cycle_.id, name, {}, Event::Generation::old);
        return true;
    });
}

bool BackgroundCollector::trace_from_cells() {
    const auto shade = [&] {
        marking_.shade_cells(weak_);
        return true;
    };
    return steps(shade) && steps([&] { return marking_.trace(background_workers_, interrupt_); });
}

void BackgroundCollector::sleep_for(Duration duration) {
    if (const std::uint32_t seen = signal_; !cycle_is_over_) {
        os::wait_while_equal(signal_, seen, duration);
    }
}

// The caller holds the lock.
void BackgroundCollector::abandon_cycle() {
    cycle_is_over_ = true;
    if (cycle_runs()) {
        const Pause pause{core, [this] { after_pause(); }};
        prepare_pause();
        before_full();
    }
}

// A cycle's place is on its thread's stack, so the child cannot go on with it.
void BackgroundCollector::hold_collections(ForkPlan& plan) {
    GenerationalCollector::hold_collections(plan);
    background_workers_.prepare_fork(plan);
    plan.on_first_use([this] {
        const std::lock_guard turn{lock_};
        if (!thread_.is_running()) {
            abandon_cycle();
            cycles_ended_ = cycles_begun_.load();
            placement_ = {};
            plan_next();
        }
    });
    plan.restart(thread_);
}

void BackgroundCollector::stop_cycles() {
    {
        const std::lock_guard turn{lock_};
        if (ending_.exchange(true)) {
            return;
        }
        if (!marking_.is_idle()) {
            abandon_cycle();
        }
        cycle_is_over_ = true;
    }
    signal();
    thread_.join();
}

} // namespace tenure::detail
