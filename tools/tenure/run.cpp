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
#include <sstream>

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

bool sets_heap_size(const std::string& flags) {
    constexpr std::array names{"-Xms",
                               "-Xmx",
                               "-XX:InitialHeapSize=",
                               "-XX:MaxHeapSize=",
                               "-XX:MinHeapSize=",
                               "-XX:InitialRAM",
                               "-XX:MaxRAM",
                               "-XX:MinRAM"};
    std::istringstream words{flags};
    for (std::string word; words >> word;) {
        if (std::ranges::any_of(names, [&](const char* name) { return word.starts_with(name); })) {
            return true;
        }
    }
    return false;
}

/// Empty if the user sizes the heap. One such flag replaces both of the workload's sizes, or it
/// could contradict the other.
std::optional<std::size_t> workload_heap_mb(const Request& request) {
    const char* const environment = secure_getenv("TENURE_OPTIONS");
    const bool sized = request.default_heap ||
                       std::ranges::any_of(request.heap_flags, sets_heap_size) ||
                       (environment != nullptr && sets_heap_size(environment));
    return sized ? std::nullopt : workloads::default_heap_mb(request.settings);
}

/// Puts back the quotes that the shell has taken from a property or a command with spaces.
std::string requoted(const std::string& flag) {
    const std::size_t equals = flag.find('=');
    if ((!flag.starts_with("-D") && !flag.starts_with("-XX:On")) || equals == std::string::npos ||
        flag.find_first_of(" \t\n") == std::string::npos || flag[equals + 1] == '"' ||
        flag[equals + 1] == '\'') {
        return flag;
    }
    const char quote = flag.find('"') == std::string::npos ? '"' : '\'';
    return flag.substr(0, equals + 1) + quote + flag.substr(equals + 1) + quote;
}

Json measure(const Request& request) {
    std::vector<std::string> flags = request.heap_flags;
    Options options;
    for (const std::string& flag : flags) {
        options.flags += requoted(flag) + ' ';
    }
    // As typed options they are weaker than the flags, so one that does not fit is no error.
    if (const auto heap_mb = workload_heap_mb(request)) {
        options.initial_heap_bytes = options.max_heap_bytes = *heap_mb << 20;
        flags.insert(flags.begin(),
                     {fmt::format("-Xms{}m", *heap_mb), fmt::format("-Xmx{}m", *heap_mb)});
    }
    Heap heap{options};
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
