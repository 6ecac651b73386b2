#include "report/pause_diagnoses.hpp"

#include "report/durations.hpp"
#include "report/fields.hpp"

#include <fmt/format.h>

namespace tenure::report {

std::string how_often(const Occurrences& pauses) {
    const std::string total = readable_millis(pauses.total_ms, 1);
    return pauses.count == 1 ? "once, for " + total
                             : fmt::format("{} times, for {} in all and {} at most", pauses.count,
                                           total, readable_millis(pauses.longest_ms, 1));
}

Diagnosis futile_full_collections(const Analysis& log) {
    const FutileCollections::Series& series = log.futile_collections.longest();
    if (series.count < 3) {
        return {};
    }
    Finding finding{
        "Full collections that free little",
        fmt::format("{} in a row took {} and freed {:.1f} MB each, on average. The last left "
                    "{:.0f} MB in use.",
                    series.count, readable_millis(series.seconds * 1e3, 1),
                    series.freed_bytes / static_cast<double>(series.count) / megabyte,
                    series.left_bytes / megabyte),
        "a larger -Xmx",
        "The live data all but fills the heap. If it should not, -XX:+HeapDumpOnOutOfMemoryError "
        "shows what holds it."};
    if (!series.heap_full) {
        finding.flags = "a smaller -Xmn";
        finding.advice = "The heap as a whole has room, so the old generation may be too small. In "
                         "a JVM, also check the limit of Metaspace or the permanent generation.";
    }
    return finding;
}

/// A bad hour vanishes in the share of a week, so the worst stretch counts too.
Diagnosis time_spent_paused(const Analysis& log) {
    const auto share = log.paused_share();
    if (!share || log.pauses.count() < 3 || log.pauses.total() < 100) {
        return {};
    }
    constexpr double stretch_ms = 100e3;
    std::string evidence = fmt::format("Pauses took {:.1f}% of the log's {}", 100 * *share,
                                       readable_seconds(log.clock.span()));
    const std::vector<Point> curve = log.utilisation.curve(log.clock.span());
    if (*share < 0.1) {
        if (curve.empty() || curve.back().x < stretch_ms || curve.back().y > 50) {
            return {};
        }
        evidence += fmt::format(", but {:.0f}% of its worst 100 s", 100 - curve.back().y);
    }
    return Finding{"Time spent paused", evidence + ".", "a larger -Xmx and -Xms",
                   "Collections are then rarer. The table of causes shows which cost the most."};
}

Diagnosis long_pauses(const Analysis& log) {
    if (log.long_pauses.count == 0) {
        return {};
    }
    const LongPause& longest = log.longest_pauses.front();
    Finding finding{"Very long pauses",
                    fmt::format("The program stood still for a second or more: {}. The longest "
                                "was {}.",
                                how_often(log.long_pauses), printable(longest.title)),
                    "-XX:+UseZGC",
                    "Its pauses do not grow with the heap. Or use G1 with -XX:MaxGCPauseMillis."};
    if (contains(longest.title, "(System")) {
        finding.flags = "-XX:+DisableExplicitGC";
        finding.advice = "The program asked for that collection.";
    } else if (!log.uses("Serial") && !log.uses("Parallel") && !log.uses("ParNew")) {
        const bool full = longest.title.starts_with("Pause Full");
        finding.flags = full ? "a larger -Xmx" : "more -XX:ParallelGCThreads";
        finding.advice = full ? "Concurrent cycles then have room to end without a full pause."
                              : "A smaller young generation also leaves a pause less to do.";
    }
    return finding;
}

Diagnosis waiting_in_pauses(const Analysis& log) {
    const CpuHistory& cpu = log.cpu;
    if (cpu.waits.count == 0) {
        return {};
    }
    return Finding{"Real time far above CPU time",
                   fmt::format("A pause lasted over twice as long as all threads ran in it: {}. "
                               "They ran for {}.",
                               how_often(cpu.waits), readable_millis(cpu.ran_in_waits_ms, 1)),
                   "-XX:+AlwaysPreTouch, with a heap that fits in memory",
                   "The collector was waiting. Look for swapping, a CPU quota, other load on the "
                   "machine, or a slow disk under the log."};
}

} // namespace tenure::report
