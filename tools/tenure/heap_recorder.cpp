#include "heap_recorder.hpp"

#include <algorithm>

namespace tenure::cli {
namespace {

double in_ms(std::chrono::nanoseconds duration) {
    return std::chrono::duration<double, std::milli>{duration}.count();
}

void add_delays(DelaySum& sum, const Event& event) {
    const bool is_sum = event.kind == Event::Kind::delays;
    sum.count += is_sum ? event.id : 1;
    sum.total_ms += in_ms(event.duration);
    sum.longest_ms = std::max(sum.longest_ms, in_ms(is_sum ? event.longest : event.duration));
}

} // namespace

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
        activity_.total_pacing_ms = in_ms(at_stop.total_pacing - at_start_.total_pacing);
        activity_.pauses = workloads::percentiles_of(std::move(pauses_));
    }
    // Outside the lock: the meter's thread may be the one that delivers an event.
    if (hiccup_meter_) {
        activity_.hiccups = hiccup_meter_->finish();
    }
}

void HeapRecorder::record(const Event& event) {
    const std::lock_guard lock{mutex_};
    using enum Event::Kind;
    if (recording_ && (event.kind == delays || event.kind == stall || event.kind == checkpoint)) {
        add_delays(activity_.delays[event.name], event);
    }
    if (!recording_ || event.kind != pause) {
        return;
    }
    pauses_.emplace_back(event.duration);
    activity_.total_pause_ms += in_ms(event.duration);
    if (event.name.starts_with("Pause Full")) {
        ++activity_.full_pauses;
    }
}

} // namespace tenure::cli
