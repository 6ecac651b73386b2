#include "observe/collection_tally.hpp"

#include <algorithm>
#include <utility>

namespace tenure::detail {

void CollectionTally::on_event(const HeapEvent& event) {
    using enum Event::Kind;
    const std::lock_guard lock{lock_};
    if (event.kind == pause || event.kind == checkpoint) {
        count(event);
    } else if (moves_concurrently_ && (event.kind == cycle_start || event.kind == cycle)) {
        follow_cycle(event);
    }
}

CollectionTally::Figures CollectionTally::figures() const {
    const std::lock_guard lock{lock_};
    return figures_;
}

std::uint64_t CollectionTally::peak_allocation(std::uint64_t allocated_bytes) const {
    const std::lock_guard lock{lock_};
    return peak_allocation_ = std::max(peak_allocation_, allocated_bytes);
}

void CollectionTally::count(const Event& event) {
    const Column column = column_of(event);
    ++figures_.totals[column].count;
    figures_.totals[column].time += event.duration;

    if (event.kind == Event::Kind::pause) {
        stop_so_far_ += event.duration;
    }
    if (event.ends_stop) {
        figures_.stops.add(std::exchange(stop_so_far_, {}));
    }

    auto& recent = figures_.recent;
    std::shift_right(recent.begin(), recent.end(), 1);
    recent.front() = {event.name,     event.cause,       event.start,
                      event.duration, event.used_before, event.used_after};

    if (!event.cause.empty()) {
        figures_.last_cause = event.cause;
    }
    if (column == young && !moves_concurrently_) {
        figures_.ages = event.ages;
    }
}

void CollectionTally::follow_cycle(const Event& event) {
    const bool major = event.generation == Event::Generation::whole;
    const bool starts = event.kind == Event::Kind::cycle_start;
    if (major) {
        major_id_ = event.id;
    }
    (major ? major_cause_ : minor_cause_) = starts ? event.cause : std::string_view{};
    figures_.cause = minor_cause_.empty() ? major_cause_ : minor_cause_;
    if (!starts) {
        figures_.last_cause = event.cause;
    }
}

CollectionTally::Column CollectionTally::column_of(const Event& event) const {
    if (moves_concurrently_) {
        return event.id == major_id_ ? concurrent : young;
    }
    if (event.generation == Event::Generation::young) {
        return young;
    }
    return event.generation == Event::Generation::whole ? full : concurrent;
}

} // namespace tenure::detail
