#include "report/diagnoses.hpp"

#include "report/pause_diagnoses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

namespace tenure::report {
namespace {

std::uint64_t young_collections(const Analysis& log) {
    const auto found = log.collections.find(Event::Scope::young);
    return found == log.collections.end() ? 0 : found->second;
}

Diagnosis concurrent_mode_failure(const Analysis& log) {
    if (log.concurrent_mode_failures.count == 0) {
        return {};
    }
    return Finding{"Concurrent mode failure",
                   fmt::format("The old generation filled before a cycle ended, and a full pause "
                               "followed: {}.",
                               how_often(log.concurrent_mode_failures)),
                   "-XX:CMSInitiatingOccupancyFraction=50 -XX:+UseCMSInitiatingOccupancyOnly",
                   "Cycles then start earlier. If they already run back to back, raise -Xmx."};
}

Diagnosis promotion_failure(const Analysis& log) {
    if (log.promotion_failures.count == 0) {
        return {};
    }
    return Finding{"Promotion failure",
                   fmt::format("The old generation had no room for a young pause's survivors: {}.",
                               how_often(log.promotion_failures)),
                   "a larger -Xmx",
                   log.uses("CMS")
                       ? "Or lower -XX:CMSInitiatingOccupancyFraction, so that it is swept sooner."
                       : "Or lower -Xmn, which leaves more of the heap to the old generation."};
}

Diagnosis evacuation_failure(const Analysis& log) {
    if (log.evacuation_failures.count == 0) {
        return {};
    }
    return Finding{"Evacuation failure",
                   fmt::format("A pause ran out of free regions to copy objects into: {}.",
                               how_often(log.evacuation_failures)),
                   "-XX:G1ReservePercent=20",
                   "That keeps more regions free. Or lower -XX:InitiatingHeapOccupancyPercent, or "
                   "raise -Xmx."};
}

Diagnosis degenerated_cycles(const Analysis& log) {
    Occurrences pauses;
    for (const auto& [title, times] : log.causes) {
        pauses.add(title.starts_with("Pause Degenerated") ? times : Occurrences{});
    }
    if (pauses.count == 0) {
        return {};
    }
    return Finding{"Degenerated cycles",
                   fmt::format("Shenandoah ran out of memory, and ended its cycle in a pause: {}.",
                               how_often(pauses)),
                   "a larger -Xmx", "Or raise -XX:ConcGCThreads to end cycles sooner."};
}

Diagnosis allocation_stalls(const Analysis& log) {
    const PauseHistogram& stalls = log.stalls.histogram;
    if (stalls.count() == 0) {
        return {};
    }
    return Finding{"Allocation stalls",
                   fmt::format("A thread waited for a cycle to free memory: {}.",
                               how_often({stalls.count(), stalls.total(), stalls.longest()})),
                   "a larger -Xmx",
                   "Or raise -XX:ConcGCThreads to end cycles sooner, or "
                   "-XX:ZAllocationSpikeTolerance to start them earlier."};
}

Diagnosis paced_allocation(const Analysis& log) {
    if (!log.clock.timed() || log.pacing.total_ms <= log.clock.span() * 1e3 / 50) {
        return {};
    }
    return Finding{
        "Paced allocation",
        fmt::format("A thread helped or waited for a cycle that it was about to outrun: {}.",
                    how_often(log.pacing)),
        "a larger -XX:GCTimeRatio or -Xms",
        "If the heap is at its limit, raise -Xmx. More -XX:ConcGCThreads help too."};
}

/// Compares the least live size in each quarter of the readings, which noise does not raise. A
/// program that only loads its data at the start fails the test in the later quarters.
Diagnosis growing_live_set(const Analysis& log) {
    const std::vector<Point> live = log.heap.live.points();
    std::array<double, 4> least{};
    if (live.size() < least.size() || log.clock.now() - live.back().x > log.clock.span() / 2) {
        return {};
    }
    for (std::size_t quarter = 0; quarter < least.size(); ++quarter) {
        const Point* first = live.data() + live.size() * quarter / least.size();
        const Point* last = live.data() + live.size() * (quarter + 1) / least.size();
        least[quarter] = std::ranges::min_element(first, last, {}, &Point::y)->y;
        if (quarter > 0 && least[quarter] < least[quarter - 1] * 1.03) {
            return {};
        }
    }
    // Most logs round sizes to megabytes.
    if (least.back() < std::max(least.front() * 1.2, least.front() + 4)) {
        return {};
    }
    return Finding{"Growing live set",
                   fmt::format("What collections of the old generation leave rose steadily, from "
                               "{:.0f} MB to {:.0f} MB.",
                               least.front(), live.back().y),
                   "-XX:+HeapDumpOnOutOfMemoryError",
                   "If this is a leak, the dump shows what holds the objects. If not, raise -Xmx."};
}

Diagnosis humongous_churn(const Analysis& log) {
    const std::uint64_t pauses = log.humongous_pauses.count;
    const HeapHistory& heap = log.heap;
    std::string evidence;
    if (pauses >= 2 && pauses * 10 >= young_collections(log)) {
        evidence = fmt::format("An object of half a region or more set off a pause: {}.",
                               how_often(log.humongous_pauses));
    } else if (young_collections(log) >= 5 && heap.humongous_freed > heap.allocated / 4) {
        evidence = fmt::format("Pauses freed {:.0f} MB of regions that held one large object each.",
                               heap.humongous_freed);
    } else {
        return {};
    }
    return Finding{"Humongous churn", evidence, "a larger -XX:G1HeapRegionSize",
                   "Make it more than twice the size of those objects, or reuse them."};
}

/// Promotion that the heap's growth explains is of data that lives on, and so is not premature.
Diagnosis premature_promotion(const Analysis& log) {
    const HeapHistory& heap = log.heap;
    const double died_old = heap.promoted.value_or(0) - std::max(heap.growth, 0.0);
    if (young_collections(log) < 5 || heap.allocated == 0 || died_old < heap.allocated / 10) {
        return {};
    }
    Finding finding{"Premature promotion",
                    fmt::format("About {:.0f}% of what was allocated reached the old generation "
                                "and then died there.",
                                std::min(100 * died_old / heap.allocated, 100.0)),
                    "a larger -Xmn",
                    "Objects then have longer to die young. A lower -XX:SurvivorRatio helps too."};
    if (log.uses("G1")) {
        finding.flags = "a larger -XX:MaxGCPauseMillis or -Xmx";
        finding.advice = "The young generation can then grow, so that more objects die in it.";
    } else if (log.uses("ZGC") || log.uses("C4")) {
        finding.flags = "a larger -Xmx";
        finding.advice = "Minor collections are then rarer, so that more objects die young.";
    }
    return finding;
}

} // namespace

std::vector<Finding> diagnose(const Analysis& log) {
    std::vector<Finding> findings;
    for (const auto test :
         {futile_full_collections, time_spent_paused, concurrent_mode_failure, promotion_failure,
          evacuation_failure, degenerated_cycles, long_pauses, waiting_in_pauses, allocation_stalls,
          paced_allocation, growing_live_set, humongous_churn, premature_promotion}) {
        if (const Diagnosis finding = test(log)) {
            findings.push_back(*finding);
        }
    }
    return findings;
}

} // namespace tenure::report
