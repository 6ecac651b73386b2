#include "workloads/outcome_json.hpp"

#include <fmt/format.h>

namespace workloads {
namespace {

Json options_of(const Settings& settings) {
    Json options{{"threads", settings.threads}};
    const auto add_churn = [&](const Churn& churn) {
        options["live_mb"] = churn.live_mb;
        options["operations"] = churn.operations;
    };
    switch (settings.workload) {
    case Workload::binary_trees:
    case Workload::gcbench:
        options["depth"] = settings.depth;
        break;
    case Workload::splay:
        add_churn(settings.splay);
        break;
    case Workload::persistent_map:
        add_churn(settings.persistent_map);
        break;
    case Workload::window:
        add_churn(settings.window);
        break;
    case Workload::cache:
        options["live_mb"] = settings.cache_live_mb;
        options["rate"] = settings.cache_rate;
        options["seconds"] = settings.cache_seconds;
        options["collections"] = settings.cache_collections;
        break;
    case Workload::fragger:
        options["fill_mb"] = settings.fragger_fill_mb;
        break;
    }
    return options;
}

} // namespace

Json json_of(const Percentiles& percentiles) {
    return {{"count", percentiles.count}, {"p50", percentiles.p50},       {"p99", percentiles.p99},
            {"p99_9", percentiles.p99_9}, {"p99_99", percentiles.p99_99}, {"max", percentiles.max},
            {"curve", percentiles.curve}};
}

Json json_of(const Settings& settings, const Outcome& outcome) {
    Json report{{"format", json_format},
                {"workload", name_of(settings.workload)},
                {"options", options_of(settings)},
                // Text, because many JSON readers round integers past 2^53.
                {"checksum", fmt::format("{:016x}", outcome.tally.checksum)},
                {"operations", outcome.tally.operations},
                {"seconds", outcome.seconds},
                {"cpu_seconds", outcome.cpu_seconds},
                {"peak_resident_bytes", outcome.peak_resident_bytes}};
    if (outcome.latency) {
        report["latency_ms"] = json_of(*outcome.latency);
    }
    if (outcome.footprint) {
        report["resident_bytes"] = outcome.footprint->resident_bytes;
        report["live_bytes"] = outcome.footprint->live_bytes;
    }
    return report;
}

} // namespace workloads
