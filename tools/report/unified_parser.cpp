#include "report/unified_parser.hpp"

#include "report/decorators.hpp"
#include "report/fields.hpp"
#include "report/unified_messages.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tenure::report {
namespace {

/// Adds the last size in a row of ZGC's heap table, which is that at the end of the cycle.
void add_last_column(std::string_view row, std::optional<double>& sum) {
    while (!row.empty()) {
        std::string_view word = take_last_word(row);
        if (const auto bytes = take_bytes(word)) {
            sum = sum.value_or(0) + *bytes;
            return;
        }
    }
}

} // namespace

bool UnifiedParser::read(std::string_view line) {
    const std::size_t start = line.rfind("GC(");
    if (start == line.npos) {
        return read_unnumbered(line);
    }
    std::string_view message = line.substr(start + 3);
    const auto id = take_number(message);
    if (!id || *id > 1e18 || !take(message, ") ")) {
        return read_unnumbered(line);
    }
    const Decorators decorators = decorators_ending(line.substr(0, start));
    Event event;
    event.id = static_cast<std::uint64_t>(*id);
    event.end = decorators.stamp;
    read_numbered(trimmed(message), std::move(event), decorators.verbose);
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

bool UnifiedParser::read_unnumbered(std::string_view line) {
    if (read_delays(line)) {
        return true;
    }
    const std::size_t stall = line.find("Allocation Stall (");
    const std::size_t start = stall != line.npos ? stall : line.find("Using ");
    if (start == line.npos) {
        if (contains(line, "Heap Region Size: ") || contains(line, "Heap region size: ")) {
            std::string_view size = take_last_word(line);
            region_bytes_ = take_bytes(size);
        }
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
        details_ = {};
        cycle_details_ = {};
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

void UnifiedParser::read_numbered(std::string_view message, Event event, bool verbose) {
    // ZGC names the generation: in upper case if the collection is a major one.
    const bool old_generation = take(message, "O: ");
    const bool young_generation = take(message, "Y: ") || take(message, "y: ");
    message = trimmed(message.substr(0, message.find(", Longest Stall")));

    const bool timed = read_timed(message, event);
    if (!timed && !read_single_generation_cycle(message, event)) {
        read_detail(message);
        return;
    }
    if (verbose || (timed && !classify(event))) {
        return;
    }
    if (event.kind == Event::Kind::pause) {
        complete_pause(event);
    } else if (event.kind == Event::Kind::cycle && event.heap) {
        collector_ = collector_.empty() ? "ZGC" : collector_;
        event.promoted_bytes = std::exchange(cycle_details_.promoted_bytes, {});
        event.reclaimed_bytes = std::exchange(cycle_details_.reclaimed_bytes, {});
    } else if (event.kind == Event::Kind::checkpoint) {
        collector_ = "C4";
    }
    if ((old_generation || young_generation) && event.kind != Event::Kind::stall) {
        event.name.insert(0, old_generation ? "Old: " : "Young: ");
    }
    emit(event);
}

void UnifiedParser::read_detail(std::string_view message) {
    if (const Generation* generation = generation_at(message)) {
        message.remove_prefix(generation->name.size());
        if (take(message, ": ")) {
            (generation->young ? details_.young : details_.old) = take_change(message);
            collector_ = collector_.empty() ? generation->collector : collector_;
        }
    } else if (take(message, "Promoted:")) {
        add_last_column(message, cycle_details_.promoted_bytes);
    } else if (take(message, "Reclaimed:")) {
        add_last_column(message, cycle_details_.reclaimed_bytes);
    } else if (message == "To-space exhausted") {
        details_.failures.evacuation = true;
    } else if (message == "Promotion failed") {
        details_.failures.promotion = true;
    } else if (message == "Concurrent mode failure") {
        details_.failures.concurrent_mode = true;
    } else {
        read_regions(message);
    }
}

void UnifiedParser::read_regions(std::string_view message) {
    std::string_view counts = take_last_word(message);
    const auto before = take_number(counts);
    const auto after = take(counts, "->") ? take_number(counts) : std::nullopt;
    if (!before || !after || !message.ends_with(" regions:")) {
        return;
    }
    details_.regions_before += *before;
    if (message.starts_with("Old")) {
        details_.old_regions = Change{*before, *after, {}};
    } else if (message.starts_with("Humongous")) {
        details_.humongous_regions = Change{*before, *after, {}};
    }
}

/// A rotated file lacks the line with the size, but it is a power of two.
double UnifiedParser::region_bytes(const Change& heap) const {
    const double mean = heap.before / std::max(details_.regions_before, 1.0);
    return region_bytes_.value_or(std::exp2(std::ceil(std::log2(std::max(mean, megabyte)))));
}

void UnifiedParser::complete_pause(Event& event) {
    if (contains(event.cause, "(G1 ")) {
        collector_ = "G1";
    } else if (event.name == "Pause Initial Mark" && collector_.empty()) {
        collector_ = "CMS";
    }
    event.failures = details_.failures;
    event.failures.concurrent_mode |= contains(event.cause, "Concurrent Mode Failure");
    event.failures.promotion |= contains(event.cause, "Promotion Failed");
    // A pinned region fails too, but no flag cures that.
    event.failures.evacuation |=
        contains(event.cause, "Evacuation Failure") && !contains(event.cause, "Failure: Pinned");

    event.young = details_.young;
    if (event.scope == Event::Scope::young && details_.old) {
        event.promoted_bytes = details_.old->after - details_.old->before;
    }
    if (const auto& old = details_.old_regions; old && event.heap) {
        const double region = region_bytes(*event.heap);
        const Change humongous = details_.humongous_regions.value_or(Change{});
        event.humongous_bytes_freed = std::max(humongous.before - humongous.after, 0.0) * region;
        if (event.scope == Event::Scope::young) {
            event.promoted_bytes = (old->after - old->before) * region;
        }
    }
    details_ = {};
    exclude_enclosed_pause(event);
}

/// JDK 11 ends a failed young pause after the full one that it led to, and counts both in it.
void UnifiedParser::exclude_enclosed_pause(Event& event) {
    if (event.scope == Event::Scope::young && last_full_id_ == *event.id + 1) {
        event.seconds = std::max(event.seconds - last_full_seconds_, 0.0);
        event.heap.reset();
    }
    last_full_id_ = event.scope == Event::Scope::whole_heap ? event.id : std::nullopt;
    last_full_seconds_ = event.seconds;
}

void UnifiedParser::emit(Event& event) {
    event.collector = collector_;
    sink_(event);
}

} // namespace tenure::report
