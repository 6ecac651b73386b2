#include "collectors/recorder.hpp"

namespace tenure::detail {

void Recorder::Durations::add(Duration duration) {
    ++count;
    total += duration.count();
    raise_to(longest, duration.count());
}

Event Recorder::event(Event::Kind kind, std::uint64_t id, std::string_view name,
                      std::string_view cause, Instant start, std::size_t used_before) const {
    Event event;
    event.kind = kind;
    event.id = id;
    event.name = name;
    event.cause = cause;
    event.used_before = used_before;
    event.used_after = regions_.usage().total();
    event.committed_bytes = regions_.committed_bytes();
    event.duration = Clock::now() - start;
    return event;
}

Stats Recorder::stats() const {
    Stats stats;
    stats.used_bytes = regions_.usage().total();
    stats.committed_bytes = regions_.committed_bytes();
    stats.max_bytes = regions_.max_bytes();
    stats.allocated_bytes = allocated_;
    stats.young_collections = young_collections_;
    stats.old_collections = old_collections_;
    stats.pause_count = pauses_.count;
    stats.max_pause = Duration{pauses_.longest};
    stats.total_pause = Duration{pauses_.total};
    stats.max_checkpoint = Duration{checkpoints_.longest};
    stats.stall_count = stalls_.count;
    stats.max_stall = Duration{stalls_.longest};
    stats.total_stall = Duration{stalls_.total};
    stats.total_pacing = Duration{pacing_.total};
    return stats;
}

} // namespace tenure::detail
