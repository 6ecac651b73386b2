#include "report/analysis.hpp"

#include "report/fields.hpp"

#include <algorithm>
#include <utility>

namespace tenure::report {
namespace {

// Real logs stay below these, which bound the memory that a damaged one takes.
constexpr std::size_t most_names = 40;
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

std::string name_and_cause(const Event& event) {
    const std::string title = event.name + (event.cause.empty() ? "" : " ") + event.cause;
    return title.substr(0, longest_pause_title);
}

Occurrences& entry_for(std::string_view name, OccurrencesByName& entries) {
    if (const auto found = entries.find(name); found != entries.end()) {
        return found->second;
    }
    return entries[std::string{entries.size() < most_names ? name : "All others"}];
}

void add_delay(Delays& delays, const Event& event, double time) {
    delays.histogram.add(millis_of(event));
    delays.over_time.add({time, millis_of(event)});
}

} // namespace

std::set<std::string_view> Analysis::collectors() const {
    std::set<std::string_view> all = earlier_collectors_;
    all.insert(collector_);
    all.erase("");
    return all;
}

std::optional<double> Analysis::paused_share() const {
    if (!clock.timed() || clock.span() <= 0 || pauses.count() == 0) {
        return {};
    }
    return std::min(pauses.total() / 1e3 / clock.span(), 1.0);
}

double Analysis::place(const Event& event) {
    const unsigned runs = clock.runs();
    const double time = clock.place(event);
    if (clock.runs() != runs || event.kind == Event::Kind::launch) {
        heap.start_run();
        futile_collections.start_run();
        earlier_collectors_.insert(std::exchange(collector_, {}));
    }
    collector_ = event.collector.empty() ? collector_ : event.collector;
    if (event.kind != Event::Kind::launch) {
        calendar.add(event.end, time, clock.runs());
    }
    return time;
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
    if (event.kind == cpu_times) {
        cpu.add(event.cpu, last_pause_end_);
        return;
    }
    const double time = place(event);
    if (event.kind == launch) {
        return;
    }

    heap.add(event, time);
    generations.add(event, time);
    if (event.scope != Event::Scope::none) {
        ++collections[event.scope];
    } else if (event.name == "Pause Final Mark") { // no line sums up a cycle of Shenandoah's
        const bool young = event.cause.starts_with("(Young)");
        ++collections[young ? Event::Scope::young : Event::Scope::whole_heap];
    }
    // ZGC's pauses have no cause, but its cycles do.
    if (event.scope != Event::Scope::none || (event.kind == pause && collector_ != "ZGC")) {
        entry_for(name_and_cause(event), causes).add(millis_of(event));
    }
    if (event.kind == checkpoint) {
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
    const std::string_view name = std::string_view{event.name}.substr(0, longest_phase_name);
    entry_for(name, phases[event.kind]).add(occurrences_in(event));
}

void Analysis::add_pause(const Event& event, double time) {
    pauses.add(millis_of(event));
    pauses_over_time[event.scope].add({time, millis_of(event)});
    utilisation.add_stop(time - event.seconds, time);
    last_pause_end_ = time;
    futile_collections.add(event, time);
    if (event.seconds >= 1) {
        long_pauses.add(millis_of(event));
    }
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
    longest_pauses.insert(shorter, {name_and_cause(event), time, millis_of(event), event.end});
    longest_pauses.resize(std::min(longest_pauses.size(), ranked_pauses));
}

} // namespace tenure::report
