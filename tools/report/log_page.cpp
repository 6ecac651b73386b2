#include "report/log_page.hpp"

#include "report/diagnoses.hpp"
#include "report/durations.hpp"
#include "report/line_reader.hpp"
#include "report/log_charts.hpp"
#include "report/log_files.hpp"
#include "report/log_tables.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace tenure::report {
namespace {

std::string names_of_files(const std::vector<std::string>& paths) {
    const std::string first = name_of_file(paths.front());
    if (paths.size() <= 2) {
        return first + (paths.size() == 2 ? " and " + name_of_file(paths.back()) : "");
    }
    return fmt::format("{} and {} more files", first, paths.size() - 1);
}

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
        const std::string total = readable_millis(pauses.total(), 1);
        if (const auto share = log.paused_share()) {
            facts.push_back({"Total pause", fmt::format("{} ({:.2f}%)", total, 100 * *share)});
            facts.push_back({"Throughput", fmt::format("{:.2f}%", 100 * (1 - *share))});
        } else {
            facts.push_back({"Total pause", total});
        }
        facts.push_back({"Pause p50", readable_millis(pauses.exceeded_by_one_in(2))});
        facts.push_back({"Pause p99", readable_millis(pauses.exceeded_by_one_in(100))});
        facts.push_back({"Pause max", readable_millis(pauses.longest())});
    }
    if (const CpuTimes& cpu = log.cpu.total; !log.cpu.real.samples().empty()) {
        facts.push_back({"CPU in pauses",
                         fmt::format("user {}, sys {}, real {}", readable_seconds(cpu.user),
                                     readable_seconds(cpu.system), readable_seconds(cpu.real))});
    }
    if (log.stalls.histogram.count() > 0) {
        facts.push_back({"Stalls", std::to_string(log.stalls.histogram.count())});
    }
    if (const Occurrences& delays = log.short_delays; delays.count > 0) {
        facts.push_back({"Short delays", fmt::format("{}, {} in all", delays.count,
                                                     readable_millis(delays.total_ms, 1))});
    }
    if (log.checkpoints.histogram.count() > 0) {
        facts.push_back(
            {"Longest checkpoint", readable_millis(log.checkpoints.histogram.longest())});
    }
}

void add_heap_facts(const Analysis& log, std::vector<Fact>& facts) {
    const HeapHistory& heap = log.heap;
    if (!heap.sizes.before.samples().empty()) {
        facts.push_back({"Peak heap use", fmt::format("{:.0f} MB", heap.sizes.peak)});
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
    const auto collectors = log.collectors();
    facts.push_back({"Collector", collectors.empty()
                                      ? "not named"
                                      : fmt::to_string(fmt::join(collectors, ", "))});
    if (const std::string first = readable_date(log.calendar.first); !first.empty()) {
        facts.push_back({"First event", first});
        facts.push_back({"Last event", readable_date(log.calendar.last)});
    }
    if (log.clock.timed()) {
        facts.push_back({"Time covered", readable_seconds(log.clock.span())});
    }
    facts.push_back({"Collections", collection_counts(log)});
    add_delay_facts(log, facts);
    add_heap_facts(log, facts);
    return facts;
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
    if (log.pauses.count() == 0 && log.uses("ZGC")) {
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

std::string why_no_events(const Analysis& log, const UnreadLines& unread) {
    if (unread.count() > 0) {
        return unread.description();
    }
    return log.collectors().empty() ? "expected the output of -Xlog:gc, -Xlog:gc* or -Xloggc"
                                    : "the log ends before the first collection";
}

void add_notes_on(const Reading& reading, Page& page) {
    if (reading.both_formats) {
        page.notes.emplace_back("The log has its pauses in both formats. Each is counted once.");
    }
    if (const auto& files = reading.files_without_events; !files.empty()) {
        page.notes.push_back(fmt::format("No GC events in {}.", names_of_files(files)));
    }
    const std::uint64_t unread = reading.unread.count();
    if (page.findings.empty()) {
        page.notes.insert(page.notes.begin(), unread == 0 ? "No known trouble found."
                                                          : "The rest shows no known trouble.");
    }
    if (unread > 0) {
        page.facts.insert(page.facts.begin(),
                          {"Not understood", fmt::format("{} {}, left out of all figures", unread,
                                                         unread == 1 ? "line" : "lines")});
        page.notes.insert(page.notes.begin(), reading.unread.description());
    }
}

} // namespace

Page page_of_logs(const std::vector<std::string>& paths) {
    const std::vector<std::string> files = in_order_of_writing(paths);
    Analysis log;
    const Reading reading = read_events(files, [&](const Event& event) { log.add(event); });
    if (reading.files_without_events.size() == files.size()) {
        throw std::runtime_error{fmt::format("no GC events in {}: {}", names_of_files(files),
                                             why_no_events(log, reading.unread))};
    }
    Page page{"GC report",    names_of_files(files), facts_of(log), diagnose(log),
              limits_of(log), charts_of(log),        tables_of(log)};
    add_notes_on(reading, page);
    return page;
}

} // namespace tenure::report
