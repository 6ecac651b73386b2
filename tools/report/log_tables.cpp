#include "report/log_tables.hpp"

#include "report/durations.hpp"
#include "report/log_charts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tenure::report {
namespace {

std::string decimal(double value) { return fmt::format("{:.3f}", value); }

Table phase_table(const Analysis& log) {
    Table table{"Phases", {{"Phase", "Kind", "Count", "Total (ms)", "Max (ms)"}}};
    for (const auto& [name, kind, times] : phase_times(log)) {
        table.rows.push_back({name, name_of(kind), std::to_string(times.count),
                              decimal(times.total_ms), decimal(times.longest_ms)});
    }
    return table;
}

Table longest_pause_table(const Analysis& log) {
    const bool timed = log.clock.timed();
    const bool dated = log.calendar.first.since_epoch.has_value();
    Table table{"Longest pauses", {{"Pause", timed ? "End (s)" : "Event", "Length (ms)"}}};
    if (dated) {
        table.rows.back().emplace_back("Date");
    }
    for (const LongPause& pause : log.longest_pauses) {
        table.rows.push_back({printable(pause.title),
                              fmt::format("{:.{}f}", pause.time, timed ? 3 : 0),
                              decimal(pause.millis)});
        if (dated) {
            table.rows.back().push_back(readable_date(pause.end));
        }
    }
    return table;
}

Table cause_table(const Analysis& log) {
    std::vector<std::pair<std::string, Occurrences>> causes{log.causes.begin(), log.causes.end()};
    std::ranges::sort(causes, {}, [](const auto& cause) { return -cause.second.total_ms; });
    // Some logs give a cycle no duration.
    const auto duration = [](double millis) { return millis > 0 ? readable_millis(millis) : "-"; };
    Table table{"Causes", {{"Collection and cause", "Count", "Total", "Mean", "Max"}}};
    for (const auto& [title, times] : causes) {
        table.rows.push_back({printable(title), std::to_string(times.count),
                              duration(times.total_ms),
                              duration(times.total_ms / static_cast<double>(times.count)),
                              duration(times.longest_ms)});
    }
    return table;
}

} // namespace

std::vector<Table> tables_of(const Analysis& log) {
    std::vector<Table> tables{phase_table(log), longest_pause_table(log), cause_table(log)};
    std::erase_if(tables, [](const Table& table) { return table.rows.size() == 1; });
    return tables;
}

} // namespace tenure::report
