#include "report/analysis.hpp"

#include "report/fields.hpp"

#include <algorithm>

namespace tenure::report {
namespace {

// Real logs stay below these, which bound the memory that a damaged one takes.
constexpr std::size_t most_phase_names = 40;
constexpr std::size_t longest_phase_name = 60;
constexpr std::size_t longest_pause_title = 100;

constexpr std::size_t ranked_pauses = 5;

double millis_of(const Event& event) { return event.seconds * 1e3; }

Occurrences occurrences_in(const Event& event) {
    if (event.kind == Event::Kind::delays) {
        return {event.delay_count, millis_of(event), event.longest_seconds * 1e3};
    }
    return {1, millis_of(event), millis_of(event)};
}

void add_delay(Delays& delays, const Event& event, double time) {
    delays.histogram.add(millis_of(event));
    delays.over_time.add({time, millis_of(event)});
}

} // namespace

void Occurrences::add(double millis) { add({1, millis, millis}); }

void Occurrences::add(const Occurrences& more) {
    count += more.count;
    total_ms += more.total_ms;
    longest_ms = std::max(longest_ms, more.longest_ms);
}

void Analysis::add(const Event& event) {
    using enum Event::Kind;
    const bool waits_for_relocation = event.kind == stall && event.name != "Allocation Stall";
    if (event.kind == delays) {
        short_delays.add(occurrences_in(event));
        pacing.add(event.name.starts_with("Allocation ") ? occurrences_in(event) : Occurrences{});
    }
    if (event.kind == pause_part || event.kind == delays || waits_for_relocation) {
        add_phase(event);
        return;
    }
    const unsigned runs = clock.runs();
    const double time = clock.place(event);
    if (clock.runs() != runs) {
        heap.start_run();
    }
    if (!event.collector.empty()) {
        collectors.insert(event.collector);
    }
    if (event.kind == launch) {
        return;
    }

    heap.add(event, time);
    if (event.scope != Event::Scope::none) {
        ++collections[event.scope];
    }
    if (event.kind == checkpoint) {
        if (clock.runs() == 1) {
            collectors.erase("ZGC"); // a rotated file of C4's looks like ZGC's up to here
        }
        add_delay(checkpoints, event, time);
        return;
    }
    add_phase(event);
    if (event.kind == pause) {
        add_pause(event, time);
    } else if (event.kind == stall) {
        add_delay(stalls, event, time);
    }
    if (event.kind == pause || event.kind == stall) {
        utilisation_with_stalls.add_stop(time - event.seconds, time);
    }
}

void Analysis::add_phase(const Event& event) {
    if (event.kind == Event::Kind::cycle && event.seconds == 0) {
        return; // some logs give it no duration
    }
    auto& by_name = phases[event.kind];
    std::string_view name = std::string_view{event.name}.substr(0, longest_phase_name);
    auto found = by_name.find(name);
    if (found == by_name.end()) {
        name = by_name.size() < most_phase_names ? name : "All others";
        found = by_name.emplace(name, Occurrences{}).first;
    }
    found->second.add(occurrences_in(event));
}

void Analysis::add_pause(const Event& event, double time) {
    pauses.add(millis_of(event));
    pauses_over_time[event.scope].add({time, millis_of(event)});
    utilisation.add_stop(time - event.seconds, time);
    add_failures(event);
    rank_pause(event, time);
}

void Analysis::add_failures(const Event& event) {
    if (event.failures.concurrent_mode) {
        concurrent_mode_failures.add(millis_of(event));
    }
    if (event.failures.promotion) {
        promotion_failures.add(millis_of(event));
    }
    if (event.failures.evacuation) {
        evacuation_failures.add(millis_of(event));
    }
    if (contains(event.cause, "Humongous Allocation")) {
        humongous_pauses.add(millis_of(event));
    }
}

void Analysis::rank_pause(const Event& event, double time) {
    const auto shorter = std::ranges::find_if(
        longest_pauses, [&](const LongPause& pause) { return pause.millis < millis_of(event); });
    if (shorter == longest_pauses.end() && longest_pauses.size() == ranked_pauses) {
        return;
    }
    const std::string title = event.name + (event.cause.empty() ? "" : " ") + event.cause;
    longest_pauses.insert(shorter, {title.substr(0, longest_pause_title), time, millis_of(event)});
    longest_pauses.resize(std::min(longest_pauses.size(), ranked_pauses));
}

} // namespace tenure::report
