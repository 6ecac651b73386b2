#include "collectors/pause.hpp"

namespace tenure::detail {

Pause::Pause(GarbageCollector& collector) : collector_{collector} {
    collector_.threads.stop_all();
    used_ = collector_.memory.regions.usage().total();
}

Pause::~Pause() {
    // Waking the threads may hand this core to one of them, so the clock is read first.
    const Instant end = Clock::now();
    if (event_count_ != 0) {
        events_[event_count_ - 1].duration += end - part_start_;
        collector_.recorder.count_pause(end - start_);
    }
    collector_.threads.resume_all();
    for (const Event& event : std::span{events_}.first(event_count_)) {
        collector_.recorder.publish(event);
    }
    collector_.after_pause();
}

Event& Pause::record(std::uint64_t id, std::string_view name, std::string_view cause) {
    Event& event = events_.at(event_count_++);
    event = collector_.recorder.event(Event::Kind::pause, id, name, cause, part_start_, used_);
    part_start_ += event.duration;
    used_ = event.used_after;
    return event;
}

void prepare_threads(GarbageCollector& collector, StackWords& stacks) {
    stacks.clear();
    collector.for_each_thread([&](HeapThread& thread) {
        thread.retire_buffers();
        stacks.add(thread.snapshot.words());
    });
    stacks.sort(collector.memory.regions.span());
}

} // namespace tenure::detail
