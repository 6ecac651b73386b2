#include "heap/pause.hpp"

namespace tenure::detail {

Pause::Pause(HeapCore& core, bool reads_stacks) : core_{core} {
    reads_stacks ? core_.native_roots.stop(core_.threads) : core_.threads.stop_all();
    time_to_stop_ = step_watch_.lap();
    part_start_ = core_.recorder.mark();
    part_start_.time = start_;
}

Pause::~Pause() {
    // The clock is read before the threads are woken, since one of them may take this processor.
    const Instant end = Clock::now();
    if (event_count_ != 0) {
        events_[event_count_ - 1].duration += end - part_start_.time;
        events_[event_count_ - 1].ends_stop = true;
        core_.recorder.count_pause(end - start_);
    }
    core_.threads.resume_all();
    for (const HeapEvent& event : std::span{events_}.first(event_count_)) {
        core_.recorder.publish(event);
    }
}

void Pause::end_step(Step step) { steps_.add(step, step_watch_.lap()); }

HeapEvent& Pause::record(std::uint64_t id, Activity activity, Cause cause,
                         Event::Generation generation) {
    const Recorder::Mark end = core_.recorder.mark();
    HeapEvent& event = events_.at(event_count_++);
    event = core_.recorder.event(Event::Kind::pause, id, activity, cause,
                                 std::exchange(part_start_, end), end);
    event.generation = generation;
    event.time_to_stop = std::exchange(time_to_stop_, {});
    event.set_steps(std::exchange(steps_, {}));
    step_watch_.lap();
    return event;
}

HeapEvent& Pause::record_young(std::uint64_t id, Activity activity, Cause cause,
                               const EvacuationResult& result, unsigned tenuring_threshold) {
    HeapEvent& event = record(id, activity, cause, Event::Generation::young);
    event.set_steps(result.steps);
    event.evacuation_failed = result.failed;
    event.promoted_bytes = result.promoted_bytes;
    event.ages = {result.survivors_by_age, tenuring_threshold};
    return event;
}

void prepare_threads(HeapCore& core, WorkerPool& workers, StackWords& stacks) {
    stacks.clear();
    core.for_each_thread([&](HeapThread& thread) {
        thread.retire_buffers();
        thread.for_each_pinning([&](std::span<const Address> words) { stacks.add(words); });
    });
    core.threads.side_stacks.for_each_asleep([&](auto words) { stacks.add(words); });
    core.native_roots.add_young(stacks, workers);
    stacks.sort(core.memory.regions.span(), workers);
}

} // namespace tenure::detail
