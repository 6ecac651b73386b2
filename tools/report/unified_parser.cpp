#include "report/unified_parser.hpp"

#include "report/decorators.hpp"
#include "report/fields.hpp"
#include "report/unified_messages.hpp"

#include <algorithm>
#include <utility>

namespace tenure::report {

bool UnifiedParser::read(const Line& line) {
    const std::size_t start = line.text.rfind("GC(");
    if (start == line.text.npos) {
        return read_unnumbered(line);
    }
    std::string_view message = line.text.substr(start + 3);
    const auto id = take_number(message);
    if (!id || *id > 1e18 || !take(message, ") ")) {
        return read_unnumbered(line);
    }
    const std::string_view prefix = line.text.substr(0, start);
    const Decorators decorators = decorators_ending(prefix);
    Event event;
    event.id = static_cast<std::uint64_t>(*id);
    event.end = decorators.stamp;
    // Where a line break was lost, a collection before the last message goes with it.
    const bool hides_another = contains(prefix, ") Pause ");
    if (!read_numbered(trimmed(message), std::move(event), decorators.verbose) || hides_another) {
        unread_.add(Excerpt{line});
    }
    return true;
}

/// Such as "Allocation Assist Delays: 12, Longest 0.981ms, Total 7.220ms".
bool UnifiedParser::read_delays(std::string_view line) {
    constexpr std::string_view marker = " Delays: ";
    const std::size_t name_end = line.find(marker);
    if (name_end == line.npos) {
        return false;
    }
    std::string_view figures = line.substr(name_end + marker.size());
    const auto count = take_number(figures);
    const auto longest = take(figures, ", Longest ") ? take_number(figures) : std::nullopt;
    const auto total = take(figures, "ms, Total ") ? take_number(figures) : std::nullopt;
    if (!count || *count > 1e18 || !longest || !total || !take(figures, "ms")) {
        return false;
    }
    const std::size_t bracket = line.rfind(']', name_end);
    const std::size_t start = bracket == line.npos ? 0 : bracket + 1;
    Event event;
    event.kind = Event::Kind::delays;
    event.name = trimmed(line.substr(start, name_end - start));
    event.end = decorators_ending(line.substr(0, start)).stamp;
    event.delay_count = static_cast<std::uint64_t>(*count);
    event.longest_seconds = *longest / 1e3;
    event.seconds = *total / 1e3;
    emit(event);
    return true;
}

bool UnifiedParser::read_unnumbered(const Line& line) {
    if (read_delays(line.text) || read_launch_or_stall(line.text)) {
        return true;
    }
    const std::string_view message = trimmed(line.text.substr(line.text.rfind(']') + 1));
    if (message.starts_with("Promotion failed") || message.starts_with("Heap ")) {
        details_.read(message);
    } else if (contains(message, "->") && looks_like_collection(message)) {
        unread_.add(Excerpt{line});
    }
    return false;
}

bool UnifiedParser::read_launch_or_stall(std::string_view line) {
    const std::size_t stall = line.find("Allocation Stall (");
    const std::size_t start = stall != line.npos ? stall : line.find("Using ");
    if (start == line.npos) {
        return false;
    }
    const Decorators decorators = decorators_ending(line.substr(0, start));
    if (!decorators.present && !trimmed(line.substr(0, start)).empty()) {
        return false;
    }
    std::string_view message = trimmed(line.substr(start));
    Event event;
    event.end = decorators.stamp;
    if (take(message, "Using ") && !collector_called(message).empty()) {
        collector_ = collector_called(message);
        details_.start_run();
        last_full_id_.reset();
        event.kind = Event::Kind::launch;
    } else if (stall != line.npos && read_timed(message, event)) {
        event.kind = Event::Kind::stall;
    } else {
        return false;
    }
    emit(event);
    return true;
}

/// False for a collection that it cannot make out.
bool UnifiedParser::read_numbered(std::string_view message, Event event, bool verbose) {
    // ZGC names the generation: in upper case if the collection is a major one.
    const bool old_generation = take(message, "O: ");
    const bool young_generation = take(message, "Y: ") || take(message, "y: ");
    message = trimmed(message.substr(0, message.find(", Longest Stall")));

    if (auto times = take_cpu_times(message)) {
        if (awaiting_cpu_times_ == event.id) {
            awaiting_cpu_times_.reset();
            emit(*times);
        }
        return true;
    }
    const bool timed = read_timed(message, event);
    if (!timed && !read_single_generation_cycle(message, event)) {
        details_.read(message);
        return verbose || !looks_like_collection(message);
    }
    if (verbose || (timed && !classify(event))) {
        return verbose || !event.heap || event.name.ends_with(" Generation");
    }
    if (event.kind == Event::Kind::pause) {
        complete_pause(event);
    } else if (event.kind == Event::Kind::cycle && event.heap) {
        collector_ = collector_.empty() ? "ZGC" : collector_;
        details_.complete_cycle(event);
    } else if (event.kind == Event::Kind::phase && awaiting_cpu_times_ == event.id) {
        awaiting_cpu_times_.reset(); // CMS gives its phases times too, under the same number
    } else if (event.kind == Event::Kind::checkpoint) {
        collector_ = "C4";
    }
    if ((old_generation || young_generation) && event.kind != Event::Kind::stall) {
        event.name.insert(0, old_generation ? "Old: " : "Young: ");
    }
    emit(event);
    return true;
}

void UnifiedParser::complete_pause(Event& event) {
    if (contains(event.cause, "(G1 ")) {
        collector_ = "G1";
    } else if (event.name == "Pause Initial Mark" && collector_.empty()) {
        collector_ = "CMS";
    } else if (event.name == "Pause Init Mark") {
        collector_ = "Shenandoah";
    }
    awaiting_cpu_times_ = event.id;
    details_.complete_pause(event);
    event.failures.concurrent_mode |= contains(event.cause, "Concurrent Mode Failure");
    event.failures.promotion |= contains(event.cause, "Promotion Failed");
    // A pinned region fails too, but no flag cures that.
    event.failures.evacuation |=
        contains(event.cause, "Evacuation Failure") && !contains(event.cause, "Failure: Pinned");
    exclude_enclosed_pause(event);
    exclude_enclosed_scavenge(event);
    last_seconds_ = event.seconds;
}

/// JDK 11 ends a failed young pause after the full one that it led to, and counts both in it.
void UnifiedParser::exclude_enclosed_pause(Event& event) {
    if (event.scope == Event::Scope::young && last_full_id_ == *event.id + 1) {
        event.seconds = std::max(event.seconds - last_seconds_, 0.0);
        event.heap.reset();
    }
    last_full_id_ = event.scope == Event::Scope::whole_heap ? event.id : std::nullopt;
}

/// HotSpot's remark includes the scavenge that it starts with, while Tenure's comes after it. The
/// size that the remark starts from tells which.
void UnifiedParser::exclude_enclosed_scavenge(Event& event) {
    const bool scavenge =
        event.scope == Event::Scope::young && event.cause.starts_with("(CMS Final Remark)");
    const auto last = std::exchange(last_scavenge_, scavenge ? event.heap : std::nullopt);
    if (last && event.name == "Pause Remark" && event.heap && event.heap->before == last->before &&
        last->before != last->after && event.seconds >= last_seconds_) {
        event.seconds -= last_seconds_;
        event.heap->before = last->after;
    }
}

void UnifiedParser::emit(Event& event) {
    event.collector = collector_.empty() ? details_.collector() : collector_;
    sink_(event);
}

} // namespace tenure::report
