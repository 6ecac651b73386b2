#include "report/heap_history.hpp"

#include "report/fields.hpp"

#include <algorithm>

namespace tenure::report {
namespace {

/// Holds a flow back until it covers enough time for stamps in milliseconds to give a rate.
void flush_if_measurable(Flow& flow, Rates& rates) {
    if (flow.seconds >= 0.01) {
        rates.add(flow);
        flow = {};
    }
}

} // namespace

void HeapHistory::start_run() {
    last_.reset();
    promotion_logged_ = false;
    live = {};
    old_generation_swept_ = false;
}

void HeapHistory::add(const Event& event, double time) {
    old_generation_swept_ |= event.scope == Event::Scope::mixed || event.name == "Pause Cleanup" ||
                             event.name == "Concurrent Sweep";
    if (!event.heap) {
        return;
    }
    const Change& heap = *event.heap;
    sizes.add(heap, time);
    if (shows_live_set(event)) {
        live.add({time, heap.after / megabyte});
    }
    humongous_freed += event.humongous_bytes_freed / megabyte;

    if (last_) {
        add_flows(event, time);
    }
    if (!last_ || event.scope != Event::Scope::none) {
        last_survivors_ = heap.after;
    }
    const auto& young = event.generations[Role::young];
    last_ = {time, heap.after, young ? std::optional{young->after} : std::nullopt};
}

/// G1 and CMS free the old generation bit by bit, so the first young pause afterwards shows it.
bool HeapHistory::shows_live_set(const Event& event) {
    const bool after_sweep = old_generation_swept_ && event.scope == Event::Scope::young &&
                             !contains(event.cause, "Prepare Mixed");
    if (!after_sweep && event.scope != Event::Scope::whole_heap) {
        return false;
    }
    old_generation_swept_ = false;
    return event.cause != "(Warmup)"; // which the heap's growth sets off
}

void HeapHistory::add_flows(const Event& event, double time) {
    const double seconds = std::max(time - last_->time, 0.0);
    const double newly_allocated = bytes_allocated(event, time) / megabyte;
    allocated += newly_allocated;
    flow_seconds += seconds;
    allocating_.merge({time, newly_allocated, seconds});
    flush_if_measurable(allocating_, allocation);

    const auto bytes = bytes_promoted(event);
    const double newly_promoted = std::max(bytes.value_or(0), 0.0) / megabyte;
    promoting_.merge({time, newly_promoted, seconds});
    if (bytes) {
        promoted = promoted.value_or(0) + newly_promoted;
        flush_if_measurable(promoting_, promotion);
    }
    if (event.scope != Event::Scope::none) {
        growth += (event.heap->after - last_survivors_) / megabyte;
    }
}

double HeapHistory::bytes_allocated(const Event& event, double time) {
    const Change& heap = *event.heap;
    const auto& young = event.generations[Role::young];
    double bytes = heap.before - last_->after;
    if (event.reclaimed_bytes) {
        bytes = heap.after + *event.reclaimed_bytes - last_->after;
    } else if (event.kind == Event::Kind::cycle) {
        allocation_understated = true;
        // A major cycle starts before the minor ones inside it, which have counted their part.
        const bool overlaps = time - event.seconds < last_->time - 0.002;
        bytes = (overlaps ? heap.after : std::max(heap.before, heap.after)) - last_->after;
    } else if (young && last_->young_after && event.collector != "G1") {
        // A concurrent sweep shrinks the heap between pauses, but not the young generation.
        // G1 has none, and counts that generation in whole regions.
        bytes = std::max(bytes, young->before - *last_->young_after);
    }
    return std::max(bytes, 0.0);
}

std::optional<double> HeapHistory::bytes_promoted(const Event& event) {
    if (event.promoted_bytes) {
        promotion_logged_ = true;
        return event.promoted_bytes;
    }
    if (promotion_logged_ || event.kind != Event::Kind::pause ||
        event.scope != Event::Scope::young || contains(event.cause, "Humongous")) {
        return {};
    }
    promotion_estimated = true;
    const double rise = event.heap->after - last_survivors_;
    // A young pause that gives way to a full one frees nothing, in too short a time to have copied.
    constexpr double most_bytes_a_second = 1e10;
    const bool gave_way =
        event.heap->after == event.heap->before && rise > event.seconds * most_bytes_a_second;
    return gave_way ? 0 : rise;
}

} // namespace tenure::report
