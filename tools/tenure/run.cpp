#include "commands.hpp"
#include "heap_recorder.hpp"
#include "managed_workloads.hpp"
#include "report_table.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace tenure::cli {
namespace {

using workloads::Json;

/// While it lives, what the heap prints goes to standard error, and so stays out of the JSON.
class DivertedOutput {
public:
    DivertedOutput() { dup2(STDERR_FILENO, STDOUT_FILENO); }
    DivertedOutput(const DivertedOutput&) = delete;
    DivertedOutput& operator=(const DivertedOutput&) = delete;

    ~DivertedOutput() {
        std::fflush(stdout);
        dup2(original_, STDOUT_FILENO);
        close(original_);
    }

private:
    int original_ = dup(STDOUT_FILENO);
};

bool sets_heap_size(std::string_view flags) {
    constexpr std::array names{"-Xms", "-Xmx", "-XX:InitialHeapSize=", "-XX:MaxHeapSize="};
    return std::ranges::any_of(
        names, [&](const char* name) { return flags.find(name) != std::string_view::npos; });
}

/// The user's -Xms or -Xmx replaces both of the workload's, or it could contradict the other.
std::vector<std::string> with_heap_size(const Request& request) {
    std::vector<std::string> flags = request.heap_flags;
    const char* const environment = secure_getenv("TENURE_OPTIONS");
    const bool sized = request.default_heap || std::ranges::any_of(flags, sets_heap_size) ||
                       (environment != nullptr && sets_heap_size(environment));
    if (const auto heap_mb = workloads::default_heap_mb(request.settings); heap_mb && !sized) {
        flags.insert(flags.begin(),
                     {fmt::format("-Xms{}m", *heap_mb), fmt::format("-Xmx{}m", *heap_mb)});
    }
    return flags;
}

Json measure(const Request& request) {
    const std::vector<std::string> flags = with_heap_size(request);
    Heap heap{fmt::to_string(fmt::join(flags, " "))};
    HeapRecorder recorder{heap, !request.no_hiccups};
    Json report = json_of(request.settings, run_workload(heap, request.settings, recorder));

    const CollectorHelp collector = help_for(heap.collector());
    report["collector"] = collector.name;
    report["collector_flag"] = collector.flag;
    const HeapActivity& activity = recorder.activity();
    report["flags"] = flags;
    report["max_heap_bytes"] = heap.stats().max_bytes;
    report["allocated_bytes"] = activity.allocated_bytes;
    report["young_collections"] = activity.young_collections;
    report["old_collections"] = activity.old_collections;
    report["full_pauses"] = activity.full_pauses;
    report["total_pause_ms"] = activity.total_pause_ms;
    report["pause_ms"] = json_of(activity.pauses);
    report["total_pacing_ms"] = activity.total_pacing_ms;
    report["delays"] = Json::object();
    for (const auto& [name, sum] : activity.delays) {
        report["delays"][std::string{name}] = {
            {"count", sum.count}, {"total_ms", sum.total_ms}, {"longest_ms", sum.longest_ms}};
    }
    if (activity.hiccups) {
        report["hiccup_ms"] = json_of(*activity.hiccups);
    }
    return report;
}

Json measure_quietly(const Request& request) {
    const DivertedOutput diverted;
    return measure(request);
}

} // namespace

void run(const Request& request) {
    if (request.json) {
        fmt::print("{}\n", measure_quietly(request).dump(2));
    } else {
        print_reports({measure(request)});
    }
}

} // namespace tenure::cli
