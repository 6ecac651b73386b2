#include "heap_recorder.hpp"

namespace tenure::cli {

HeapRecorder::HeapRecorder(Heap& heap, bool measure_hiccups)
    : heap_{heap}, measure_hiccups_{measure_hiccups} {
    heap_.set_listener([this](const Event& event) { record(event); });
}

HeapRecorder::~HeapRecorder() {
    heap_.set_listener([](const Event&) {});
}

void HeapRecorder::on_start() {
    if (measure_hiccups_) {
        hiccup_meter_.emplace(heap_);
    }
    at_start_ = heap_.stats();
    const std::lock_guard lock{mutex_};
    recording_ = true;
}

void HeapRecorder::on_stop() {
    const Stats at_stop = heap_.stats();
    {
        const std::lock_guard lock{mutex_};
        recording_ = false;
        activity_.allocated_bytes = at_stop.allocated_bytes - at_start_.allocated_bytes;
        activity_.young_collections = at_stop.young_collections - at_start_.young_collections;
        activity_.old_collections = at_stop.old_collections - at_start_.old_collections;
        activity_.pauses = workloads::percentiles_of(std::move(pauses_));
    }
    // Outside the lock: the meter's thread may be the one that delivers an event.
    if (hiccup_meter_) {
        activity_.hiccups = hiccup_meter_->finish();
    }
}

void HeapRecorder::record(const Event& event) {
    const std::lock_guard lock{mutex_};
    if (!recording_ || event.kind != Event::Kind::pause) {
        return;
    }
    pauses_.emplace_back(event.duration);
    activity_.total_pause_ms += std::chrono::duration<double, std::milli>{event.duration}.count();
    if (event.name.starts_with("Pause Full")) {
        ++activity_.full_pauses;
    }
}

} // namespace tenure::cli
