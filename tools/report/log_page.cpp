#include "report/log_page.hpp"

#include "report/diagnoses.hpp"
#include "report/log_charts.hpp"
#include "report/log_files.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace tenure::report {
namespace {

std::string names_of_files(const std::vector<std::string>& paths) {
    const auto name = [](const std::string& path) {
        return path == "-" ? "standard input" : printable(path);
    };
    if (paths.size() <= 2) {
        return name(paths.front()) + (paths.size() == 2 ? " and " + name(paths.back()) : "");
    }
    return fmt::format("{} and {} more files", name(paths.front()), paths.size() - 1);
}

std::string in_ms(double millis) { return fmt::format("{:.3f} ms", millis); }

std::string collection_counts(const Analysis& log) {
    std::vector<std::string> counts;
    for (const auto& [scope, count] : log.collections) {
        counts.push_back(fmt::format("{} {}", count,
                                     scope == Event::Scope::young   ? "young"
                                     : scope == Event::Scope::mixed ? "mixed"
                                                                    : "whole-heap"));
    }
    return counts.empty() ? "0" : fmt::to_string(fmt::join(counts, ", "));
}

void add_delay_facts(const Analysis& log, std::vector<Fact>& facts) {
    if (const PauseHistogram& pauses = log.pauses; pauses.count() > 0) {
        facts.push_back({"Pauses", std::to_string(pauses.count())});
        std::string total = fmt::format("{:.1f} ms", pauses.total());
        if (log.clock.timed() && log.clock.span() > 0) {
            const double share = std::min(pauses.total() / 1e3 / log.clock.span(), 1.0);
            total += fmt::format(" ({:.2f}%)", 100 * share);
        }
        facts.push_back({"Total pause", total});
        facts.push_back({"Pause p50", in_ms(pauses.exceeded_by_one_in(2))});
        facts.push_back({"Pause p99", in_ms(pauses.exceeded_by_one_in(100))});
        facts.push_back({"Pause max", in_ms(pauses.longest())});
    }
    if (log.stalls.histogram.count() > 0) {
        facts.push_back({"Stalls", std::to_string(log.stalls.histogram.count())});
    }
    if (const Occurrences& delays = log.short_delays; delays.count > 0) {
        facts.push_back(
            {"Short delays", fmt::format("{}, {:.1f} ms in all", delays.count, delays.total_ms)});
    }
    if (log.checkpoints.histogram.count() > 0) {
        facts.push_back({"Longest checkpoint", in_ms(log.checkpoints.histogram.longest())});
    }
}

void add_heap_facts(const Analysis& log, std::vector<Fact>& facts) {
    const HeapHistory& heap = log.heap;
    if (!heap.before.samples().empty()) {
        facts.push_back({"Peak heap use", fmt::format("{:.0f} MB", heap.peak)});
    }
    if (!log.clock.timed() || heap.flow_seconds == 0) {
        return;
    }
    const auto rate = [&](const char* qualifier, double megabytes) {
        return fmt::format("{}{:.1f} MB/s", qualifier, megabytes / heap.flow_seconds);
    };
    facts.push_back(
        {"Allocation", rate(heap.allocation_understated ? "at least " : "", heap.allocated)});
    if (heap.promoted) {
        facts.push_back(
            {"Promotion", rate(heap.promotion_estimated ? "about " : "", *heap.promoted)});
    }
}

std::vector<Fact> facts_of(const Analysis& log) {
    std::vector<Fact> facts;
    facts.push_back({"Collector", log.collectors.empty()
                                      ? "not named"
                                      : fmt::to_string(fmt::join(log.collectors, ", "))});
    if (log.clock.timed()) {
        facts.push_back({"Time covered", fmt::format("{:.3f} s", log.clock.span())});
    }
    facts.push_back({"Collections", collection_counts(log)});
    add_delay_facts(log, facts);
    add_heap_facts(log, facts);
    return facts;
}

std::vector<Table> tables_of(const Analysis& log) {
    const auto decimal = [](double value) { return fmt::format("{:.3f}", value); };
    Table phases{"Phases", {{"Phase", "Kind", "Count", "Total (ms)", "Max (ms)"}}};
    for (const auto& [name, kind, times] : phase_times(log)) {
        phases.rows.push_back({name, name_of(kind), std::to_string(times.count),
                               decimal(times.total_ms), decimal(times.longest_ms)});
    }
    const bool timed = log.clock.timed();
    Table longest{"Longest pauses", {{"Pause", timed ? "End (s)" : "Event", "Length (ms)"}}};
    for (const LongPause& pause : log.longest_pauses) {
        longest.rows.push_back({printable(pause.title),
                                fmt::format("{:.{}f}", pause.time, timed ? 3 : 0),
                                decimal(pause.millis)});
    }
    std::vector<Table> tables{phases, longest};
    std::erase_if(tables, [](const Table& table) { return table.rows.size() == 1; });
    return tables;
}

std::vector<std::string> limits_of(const Analysis& log) {
    std::vector<std::string> notes;
    if (log.clock.runs() > 1) {
        notes.push_back(fmt::format("The log holds {} runs, which are shown one after another.",
                                    log.clock.runs()));
    }
    if (!log.clock.timed()) {
        notes.emplace_back("The log has no times, and so no rates. Add the uptime decorator, or "
                           "-XX:+PrintGCTimeStamps.");
    }
    if (log.pauses.count() == 0 && log.collectors.contains("ZGC")) {
        notes.emplace_back("ZGC logs its pauses only under -Xlog:gc*.");
    }
    if (log.heap.allocation_understated) {
        notes.emplace_back("The log does not show what was allocated during cycles.");
    }
    if (log.heap.promotion_estimated) {
        notes.emplace_back("Promotion is estimated. -Xlog:gc* or -XX:+PrintGCDetails measures it.");
    }
    return notes;
}

} // namespace

Page page_of_logs(const std::vector<std::string>& paths) {
    const std::vector<std::string> files = in_order_of_writing(paths);
    Analysis log;
    const auto without_events = read_events(files, [&](const Event& event) { log.add(event); });
    if (without_events.size() == files.size()) {
        throw std::runtime_error{fmt::format(
            "no GC events in {}: {}", names_of_files(files),
            log.collectors.empty() ? "expected the output of -Xlog:gc, -Xlog:gc* or -Xloggc"
                                   : "the log ends before the first collection")};
    }

    Page page{"GC report",    names_of_files(files), facts_of(log), diagnose(log),
              limits_of(log), charts_of(log),        tables_of(log)};
    if (!without_events.empty()) {
        page.notes.push_back(fmt::format("No GC events in {}.", names_of_files(without_events)));
    }
    if (page.findings.empty()) {
        page.notes.insert(page.notes.begin(), "No known trouble found.");
    }
    return page;
}

} // namespace tenure::report
