#include "observe/metrics_text.hpp"

#include "observe/pause_buckets.hpp"
#include "os/output.hpp"

#include <optional>

namespace tenure::detail {
namespace {

/// One series. Those of one name stand together, and the first has the help.
struct Metric {
    std::string_view name; ///< its ending gives the type and the unit, as Prometheus has it
    const char* counter;
    std::string_view help;
    std::string_view labels = {};
};

constexpr auto plain_metrics = std::to_array<Metric>({
    {"uptime_seconds", "sun.os.hrt.ticks", "Time since the heap was made."},
    {"heap_used_bytes", "tenure.heap.used", "Objects that no collection has freed yet."},
    {"heap_committed_bytes", "tenure.heap.committed", "Heap memory that may be resident."},
    {"heap_max_bytes", "tenure.heap.max", "The heap's limit, -Xmx."},
    {"space_used_bytes", "sun.gc.generation.0.space.0.used", "The use of each space.",
     R"({space="eden"})"},
    {"space_used_bytes", "sun.gc.generation.0.space.2.used", "", R"({space="survivor"})"},
    {"space_used_bytes", "sun.gc.generation.1.space.0.used", "", R"({space="old"})"},
    {"space_capacity_bytes", "sun.gc.generation.0.space.0.capacity",
     "The collector's present budget for each space.", R"({space="eden"})"},
    {"space_capacity_bytes", "sun.gc.generation.0.space.2.capacity", "", R"({space="survivor"})"},
    {"space_capacity_bytes", "sun.gc.generation.1.space.0.capacity", "", R"({space="old"})"},
    {"allocated_bytes_total", "tenure.heap.allocatedPeak", "All that has been allocated."},
    {"collections_total", "tenure.collections.young", "Collections that have ended.",
     R"({generation="young"})"},
    {"collections_total", "tenure.collections.old", "", R"({generation="old"})"},
    {"pause_max_seconds", "tenure.pauses.longest", "The longest pause so far."},
    {"checkpoint_max_seconds", "tenure.checkpoints.longest",
     "The longest that C4 has held one thread."},
    {"stalls_total", "tenure.stalls.count", "Allocations that had to wait for a cycle."},
    {"stall_seconds_total", "tenure.stalls.time", "The time that they waited."},
    {"stall_max_seconds", "tenure.stalls.longest", "The longest stall so far."},
    {"pacing_seconds_total", "tenure.pacing.time",
     "Time that allocating threads helped or slept to avoid a stall."},
    {"scopes_total", "tenure.scopes.count", "Scopes that have ended."},
    {"scope_freed_bytes_total", "tenure.scopes.freed", "Freed by scopes, with no collection."},
    {"scope_escaped_bytes_total", "tenure.scopes.escaped",
     "Made in scopes, and left to the collector."},
    {"types_loaded_total", "java.cls.loadedClasses", "Managed types that have been described."},
    {"types_unloaded_total", "java.cls.unloadedClasses", "Those that have been unloaded."},
    {"metaspace_used_bytes", "sun.gc.metaspace.used", "The descriptions of types."},
});

/// Exact, and the same in every locale.
std::string decimal_seconds(std::uint64_t nanoseconds) {
    constexpr std::uint64_t second = Duration::period::den;
    std::string text = os::text("%lu.%09lu", nanoseconds / second, nanoseconds % second);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) {
        text.pop_back();
    }
    return text;
}

/// The value may come from a damaged file, and Prometheus refuses a text with broken UTF-8.
std::string one_label(std::string_view name, std::string_view value) {
    std::string text = '{' + std::string{name} + "=\"";
    for (const char c : value) {
        if (c == '"' || c == '\\') {
            text += {'\\', c};
        } else if (c == '\n') {
            text += "\\n";
        } else {
            text += c >= ' ' && c <= '~' ? c : '?';
        }
    }
    return text + "\"}";
}

class MetricsWriter {
public:
    explicit MetricsWriter(const PerfValues& values) : values_{values} {}

    std::string write() && {
        describe("info", "gauge", "The collector in use.");
        add_line("info", one_label("collector", values_.texts.at("tenure.collector")), "1");
        for (const Metric& metric : plain_metrics) {
            add_plain(metric);
        }
        add_pauses();
        return std::move(text_);
    }

private:
    [[nodiscard]] std::optional<std::uint64_t> number(const std::string& counter) const {
        const auto found = values_.numbers.find(counter);
        return found == values_.numbers.end() ? std::nullopt : std::optional{found->second};
    }

    void describe(std::string_view name, std::string_view type, std::string_view help) {
        text_.append("# HELP tenure_").append(name).append(" ").append(help).append("\n");
        text_.append("# TYPE tenure_").append(name).append(" ").append(type).append("\n");
    }

    void add_line(std::string_view name, std::string_view labels, std::string_view value) {
        text_.append("tenure_").append(name).append(labels).append(" ").append(value).append("\n");
    }

    void add_plain(const Metric& metric) {
        const std::optional<std::uint64_t> value = number(metric.counter);
        if (!value) {
            return;
        }
        if (!metric.help.empty()) {
            describe(metric.name, metric.name.ends_with("_total") ? "counter" : "gauge",
                     metric.help);
        }
        const bool is_time = metric.name.find("_seconds") != std::string_view::npos;
        add_line(metric.name, metric.labels,
                 is_time ? decimal_seconds(*value) : std::to_string(*value));
    }

    /// The count is added up from the buckets, so the two agree even in a reading that mixes two
    /// samples. A file without buckets gives a histogram with only the last.
    void add_pauses() {
        describe("pause_seconds", "histogram", "Stops of all threads at once.");
        std::uint64_t count = 0;
        std::size_t bucket = 0;
        for (const Duration bound : PauseBuckets::bounds) {
            if (const auto within = number(PauseBuckets::counter_name(bucket++))) {
                count += *within;
                add_bucket(decimal_seconds(static_cast<std::uint64_t>(bound.count())), count);
            }
        }
        const auto longer = number(PauseBuckets::counter_name(bucket));
        count = longer ? count + *longer : number("tenure.pauses.count").value_or(count);
        const auto total = number(longer ? "tenure.pauses.buckets.time" : "tenure.pauses.time");
        add_bucket("+Inf", count);
        add_line("pause_seconds_sum", "", decimal_seconds(total.value_or(0)));
        add_line("pause_seconds_count", "", std::to_string(count));
    }

    void add_bucket(std::string_view bound, std::uint64_t count) {
        add_line("pause_seconds_bucket", one_label("le", bound), std::to_string(count));
    }

    const PerfValues& values_;
    std::string text_;
};

} // namespace

std::string metrics_text(const PerfValues& values) { return MetricsWriter{values}.write(); }

} // namespace tenure::detail
