#include "report/log_charts.hpp"

#include <algorithm>

namespace tenure::report {
namespace {

using Style = Series::Style;
using Scale = Axis::Scale;

constexpr const char* no_pause_lines = "The log has no pauses. ZGC's need -Xlog:gc*.";
constexpr const char* no_stamps = "The log has no times.";

Axis time_axis(const Analysis& log) {
    const LogClock& clock = log.clock;
    if (!clock.timed()) {
        return {"Event", Scale::events, {0, clock.now() + 1}};
    }
    // A margin keeps the first and the last dot clear of the edges.
    const double margin = std::max(clock.span() / 100, 0.001);
    return {"Time",
            Scale::time,
            {clock.start() - margin, clock.now() + margin},
            log.calendar.settings()};
}

/// Only the ends of each level stretch, which draw the same line.
std::vector<Point> corners_of(const std::vector<Point>& points) {
    std::vector<Point> corners;
    for (const Point& point : points) {
        const std::size_t count = corners.size();
        if (count >= 2 && corners[count - 1].y == point.y && corners[count - 2].y == point.y) {
            corners.pop_back();
        }
        corners.push_back(point);
    }
    return corners;
}

Chart size_chart(const Analysis& log, const char* title, const SizeHistory& sizes) {
    return {title,
            sizes.before.thinned() ? "The highest and lowest reading in each slice of time."
                                   : "In use on each side of a collection.",
            time_axis(log),
            {"MB"},
            {{"Before", sizes.before.points(), Style::line},
             {"After", sizes.after.points(), Style::area},
             {"Capacity", corners_of(sizes.capacity.points()), Style::dashes}},
            "The log has no sizes."};
}

Chart heap_chart(const Analysis& log) {
    Chart chart = size_chart(log, "Heap use", log.heap.sizes);
    chart.series.insert(chart.series.end() - 1,
                        {"Live, at most", log.heap.live.points(), Style::dots});
    return chart;
}

Chart cpu_chart(const Analysis& log) {
    const CpuHistory& cpu = log.cpu;
    return {"CPU times of pauses",
            cpu.real.thinned() ? "The most in each slice of time. User and Sys add up all threads."
                               : "User and Sys add up all threads.",
            time_axis(log),
            {"ms"},
            {{"User", cpu.user.points(), Style::dots},
             {"Sys", cpu.system.points(), Style::dots},
             {"Real", cpu.real.points(), Style::dots}},
            {}};
}

Chart pause_chart(const Analysis& log) {
    bool thinned = false;
    const auto dots = [&](const char* name, const Peaks& peaks) {
        thinned |= peaks.thinned();
        return Series{name, peaks.points(), Style::dots};
    };
    const auto pauses = [&](const char* name, Event::Scope scope) {
        const auto found = log.pauses_over_time.find(scope);
        return dots(name, found == log.pauses_over_time.end() ? Peaks{} : found->second);
    };
    const std::vector<Series> series{pauses("Young", Event::Scope::young),
                                     pauses("Mixed", Event::Scope::mixed),
                                     pauses("Full", Event::Scope::whole_heap),
                                     pauses("In a cycle", Event::Scope::none),
                                     dots("Stall", log.stalls.over_time),
                                     dots("Longest checkpoint", log.checkpoints.over_time)};
    return {"Pauses over time",
            thinned ? "The longest of each kind in each slice of time." : "A dot for each.",
            time_axis(log),
            {"ms", Scale::logarithmic},
            series,
            no_pause_lines};
}

Chart percentile_chart(const Analysis& log) {
    return {"Pauses by percentile",
            "The length that this share of them stayed within.",
            {"Percentile", Scale::percentile},
            {"ms"},
            {{"Pause", log.pauses.curve()},
             {"Stall", log.stalls.histogram.curve()},
             {"Longest checkpoint", log.checkpoints.histogram.curve()}},
            no_pause_lines};
}

Chart phase_chart(const Analysis& log) {
    using enum Event::Kind;
    constexpr std::size_t most_bars = 10;
    std::vector<PhaseTime> phases = phase_times(log);
    phases.resize(std::min(phases.size(), most_bars));
    Chart chart{"Time by phase",
                "The costliest. A pause or a cycle includes its parts.",
                {"Total (ms)"},
                {},
                {},
                "The log has no durations. Use -Xlog:gc*."};
    for (const Event::Kind kind : {pause, pause_part, cycle, phase, stall, delays}) {
        Series& series = chart.series.emplace_back(Series{name_of(kind), {}});
        for (const PhaseTime& each : phases) {
            if (each.kind == kind) {
                series.points.push_back(
                    {each.times.total_ms, static_cast<double>(&each - phases.data())});
            }
        }
    }
    for (const PhaseTime& each : phases) {
        chart.bars.push_back(each.name);
    }
    return chart;
}

Chart rate_chart(const Analysis& log) {
    const HeapHistory& heap = log.heap;
    Chart chart{"Allocation and promotion",
                "From the sizes that successive collections report.",
                time_axis(log),
                {"MB/s"},
                {},
                log.clock.timed() ? "The log has too few collections." : no_stamps};
    if (log.clock.timed()) {
        chart.series = {{heap.allocation_understated ? "Allocation, at least" : "Allocation",
                         heap.allocation.points()},
                        {heap.promotion_estimated ? "Promotion, estimated" : "Promotion",
                         heap.promotion.points(), Style::area}};
    }
    return chart;
}

Chart utilisation_chart(const Analysis& log) {
    Chart chart{"Minimum mutator utilisation",
                "The program's share of the worst window of each length.",
                {"Window (ms)", Scale::logarithmic},
                {"%"},
                {},
                log.clock.timed() ? no_pause_lines : no_stamps};
    if (log.clock.timed()) {
        chart.series.push_back({"Pauses", log.utilisation.curve(log.clock.span()), Style::area});
        if (log.stalls.histogram.count() > 0) {
            chart.series.push_back({"Pauses and any thread's stalls",
                                    log.utilisation_with_stalls.curve(log.clock.span())});
        }
    }
    return chart;
}

} // namespace

std::vector<PhaseTime> phase_times(const Analysis& log) {
    std::vector<PhaseTime> all;
    for (const auto& [kind, by_name] : log.phases) {
        for (const auto& [name, times] : by_name) {
            all.push_back({printable(name), kind, times});
        }
    }
    std::ranges::sort(all, {}, [](const PhaseTime& phase) { return -phase.times.total_ms; });
    return all;
}

std::string name_of(Event::Kind kind) {
    switch (kind) {
    case Event::Kind::pause:
        return "Pause";
    case Event::Kind::pause_part:
        return "Part of a pause";
    case Event::Kind::cycle:
        return "Cycle";
    case Event::Kind::stall:
        return "Stall";
    case Event::Kind::delays:
        return "Delay of one thread";
    default:
        return "Concurrent";
    }
}

std::vector<Chart> charts_of(const Analysis& log) {
    std::vector<Chart> charts{heap_chart(log), pause_chart(log), rate_chart(log)};
    for (const auto& [role, title] : {std::pair{Role::young, "Young generation"},
                                      {Role::old, "Old generation"},
                                      {Role::metadata, "Metaspace or permanent generation"}}) {
        if (const SizeHistory& sizes = log.generations.sizes[role]; sizes.peak > 0) {
            charts.push_back(size_chart(log, title, sizes));
        }
    }
    if (!log.cpu.real.samples().empty()) {
        charts.push_back(cpu_chart(log));
    }
    charts.insert(charts.end(), {percentile_chart(log), phase_chart(log), utilisation_chart(log)});
    for (Chart& chart : charts) {
        if (chart.if_empty == no_pause_lines && log.uses("C4")) {
            chart.if_empty = "C4 never stops all threads at once, and none stalled.";
        }
    }
    return charts;
}

} // namespace tenure::report
