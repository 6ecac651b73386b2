#include "collectors/background/cycle_thread.hpp"

#include "collectors/housekeeping.hpp"
#include "heap/verification.hpp"
#include "os/rules.hpp"

namespace tenure::detail {

CycleThread::CycleThread(GenerationalHeap& heap, PauseRunner& pauses, unsigned threads, Work work)
    : workers{threads, "tenure-mark"}, heap_{heap}, core_{heap.core}, pauses_{pauses}, work_{work} {
    thread_.start();
}

void CycleThread::wake() {
    ++wake_ups_;
    os::wake_all(wake_ups_);
}

void CycleThread::stop() {
    ending_ = true;
    wake();
    thread_.join();
}

void CycleThread::serve() {
    for (;;) {
        const std::uint32_t seen = wake_ups_;
        const bool ending = ending_;
        refine_if_wanted();
        if (cycle_runs()) {
            complete_cycle();
        } else if (ending) {
            return;
        } else {
            os::wait_while_equal(wake_ups_, seen);
        }
    }
}

void CycleThread::want_refinement() {
    if (!refinement_wanted_.exchange(true)) {
        wake();
    }
}

void CycleThread::refine_if_wanted() {
    if (refinement_wanted_.exchange(false)) {
        const Instant start = Clock::now();
        work_.refine();
        next_refinement_ = Clock::now() + (Clock::now() - start);
    }
}

std::uint64_t CycleThread::begin(Activity activity, Cause cause) {
    TENURE_HOLDS(heap_.lock);
    Recorder& recorder = core_.recorder;
    cycle_start_ = recorder.mark();
    cycle_ = recorder.event(Event::Kind::cycle_start, recorder.next_id(), activity, cause,
                            cycle_start_, cycle_start_);
    cycle_.generation = Event::Generation::old;
    is_cut_short_ = false;
    ++begun_;
    wake();
    return cycle_.id;
}

std::optional<Duration> CycleThread::cut_short() {
    TENURE_HOLDS(heap_.lock);
    if (!cycle_runs() || is_cut_short_.exchange(true)) {
        return std::nullopt;
    }
    wake();
    return Clock::now() - cycle_start_.time;
}

void CycleThread::complete_cycle() {
    Recorder& recorder = core_.recorder;
    {
        // Waiting for the lock lets the pause that began the cycle report itself first.
        const std::lock_guard turn{heap_.lock};
        recorder.publish(cycle_);
    }
    const bool ran_to_end = work_.run_cycle();

    const std::lock_guard turn{heap_.lock};
    const bool completed = ran_to_end && !is_cut_short_;
    HeapEvent end =
        recorder.event(Event::Kind::cycle, cycle_.id, cycle_.activity, cycle_.reason, cycle_start_);
    end.generation = Event::Generation::old;
    if (completed) {
        recorder.count_old_collection();
        core_.types.end_census();
        unload_types(core_);
    }
    recorder.publish(end);
    ++ended_;
    work_.after_cycle(completed ? std::optional{end.duration} : std::nullopt);
    os::wake_all(ended_);
}

bool CycleThread::steps(const Callback<bool()>& job) {
    for (;;) {
        if (is_refinement_due()) {
            refine_if_wanted();
        }
        const std::lock_guard turn{heap_.lock};
        if (is_cut_short_ || job()) {
            return !is_cut_short_;
        }
    }
}

bool CycleThread::phase(Phase point, Activity activity, const Callback<bool()>& work) {
    Recorder& recorder = core_.recorder;
    const Recorder::Mark start = recorder.mark();
    recorder.report(Event::Kind::phase_start, cycle_.id, activity, Event::Generation::old, start);
    core_.phase_hook.reach(point);
    const bool completed = work();
    recorder.report(Event::Kind::phase, cycle_.id, activity, Event::Generation::old, start);
    return completed;
}

bool CycleThread::pause_for(Phase point, Activity activity, const Callback<void(Pause&)>& job) {
    core_.phase_hook.reach(point);
    return steps([&] {
        pauses_.stop_world([&](Pause& pause) {
            job(pause);
            if (core_.config.verify_after_gc) {
                verify_if(core_, heap_.rules, true, "after a pause of a concurrent cycle");
            }
            pause.record(cycle_.id, activity, Cause::none, Event::Generation::old);
        });
        return true;
    });
}

void CycleThread::sleep_for(Duration duration) {
    if (const std::uint32_t seen = wake_ups_; !is_cut_short_) {
        os::wait_while_equal(wake_ups_, seen, duration);
    }
}

void CycleThread::place() {
    note_busy_processors(core_, placement_);
    placement_.place(thread_, workers.size());
}

void CycleThread::forget_cycle() {
    ended_ = begun_.load();
    placement_ = {};
}

} // namespace tenure::detail
