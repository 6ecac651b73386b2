#include "report_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

namespace tenure::cli {
namespace {

using workloads::Json;

struct Row {
    std::string label;
    std::function<std::string(const Json&)> cell;
};

double number(const Json& report, const std::string& key) { return report.at(key).get<double>(); }

Row text_row(std::string label, const std::string& key) {
    return {std::move(label), [=](const Json& report) {
                const Json& value = report.at(key);
                return value.is_string() ? value.get<std::string>() : value.dump();
            }};
}

Row number_row(std::string label, const std::string& key, int decimals, double unit = 1) {
    return {std::move(label), [=](const Json& report) {
                return fmt::format("{:.{}f}", number(report, key) / unit, decimals);
            }};
}

Row ratio_row(std::string label, const std::string& key, const std::string& per, int decimals,
              double unit = 1) {
    return {std::move(label), [=](const Json& report) {
                const double ratio = number(report, key) / number(report, per);
                return fmt::format("{:.{}f}", ratio / unit, decimals);
            }};
}

void add_percentile_rows(std::vector<Row>& rows, std::string_view label, const std::string& key) {
    for (const std::string rank : {"p50", "p99", "p99_9", "p99_99", "max"}) {
        std::string shown = rank;
        std::ranges::replace(shown, '_', '.');
        rows.push_back({fmt::format("{} {} (ms)", label, shown), [=](const Json& report) {
                            const Json& delays = report.at(key);
                            return delays.at("count") == 0
                                       ? "-"
                                       : fmt::format("{:.3f}", number(delays, rank));
                        }});
    }
}

/// Two rows for each sort of delay that any of the runs had.
void add_delay_rows(std::vector<Row>& rows, const std::vector<Json>& reports) {
    std::set<std::string> names;
    for (const Json& report : reports) {
        for (const auto& sort : report.at("delays").items()) {
            names.insert(sort.key());
        }
    }
    for (const std::string& name : names) {
        const auto cell_of = [name](const std::string& key) {
            return [name, key](const Json& report) {
                const Json& delays = report.at("delays");
                return delays.contains(name) ? fmt::format("{:.3f}", number(delays.at(name), key))
                                             : "-";
            };
        };
        // A checkpoint's event is itself the longest of a cycle, so their sum means nothing.
        if (name.starts_with("Longest")) {
            rows.push_back({"Checkpoint max (ms)", cell_of("longest_ms")});
        } else {
            rows.push_back({name + " (ms)", cell_of("total_ms")});
            rows.push_back({"  the longest (ms)", cell_of("longest_ms")});
        }
    }
}

std::vector<Row> rows_for(const std::vector<Json>& reports) {
    const Json& sample = reports.front();
    constexpr auto megabyte = static_cast<double>(workloads::megabyte);
    std::vector<Row> rows{
        text_row("Collector", "collector"),
        number_row("Time (s)", "seconds", 3),
        number_row("CPU time (s)", "cpu_seconds", 3),
        ratio_row("Operations a second", "operations", "seconds", 0),
        ratio_row("Allocation (MB/s)", "allocated_bytes", "seconds", 0, megabyte),
        text_row("Young collections", "young_collections"),
        text_row("Old collections", "old_collections"),
        text_row("Full pauses", "full_pauses"),
        number_row("Total pause (ms)", "total_pause_ms", 3),
    };
    add_percentile_rows(rows, "Pause", "pause_ms");
    add_delay_rows(rows, reports);
    if (sample.contains("latency_ms")) {
        add_percentile_rows(rows, "Latency", "latency_ms");
    }
    if (sample.contains("hiccup_ms")) {
        add_percentile_rows(rows, "Hiccup", "hiccup_ms");
    }
    rows.push_back(number_row("Heap limit (MB)", "max_heap_bytes", 0, megabyte));
    rows.push_back(number_row("Peak resident (MB)", "peak_resident_bytes", 1, megabyte));
    if (sample.contains("live_bytes")) {
        rows.push_back(number_row("Resident at the end (MB)", "resident_bytes", 1, megabyte));
        rows.push_back(number_row("Live at the end (MB)", "live_bytes", 1, megabyte));
        rows.push_back(ratio_row("Resident over live", "resident_bytes", "live_bytes", 2));
    }
    return rows;
}

} // namespace

std::string workload_title(const Json& report) {
    auto title = report.at("workload").get<std::string>();
    for (const auto& option : report.at("options").items()) {
        std::string name = option.key();
        std::ranges::replace(name, '_', '-');
        title += fmt::format(" --{} {}", name, option.value().dump());
    }
    return title;
}

std::vector<std::vector<std::string>> table_of(const std::vector<Json>& reports) {
    std::vector<std::vector<std::string>> table;
    for (const Row& row : rows_for(reports)) {
        std::vector<std::string>& cells = table.emplace_back(1, row.label);
        for (const Json& report : reports) {
            cells.push_back(row.cell(report));
        }
    }
    return table;
}

void print_reports(const std::vector<Json>& reports) {
    constexpr int label_width = 25;
    constexpr int cell_width = 11;
    const Json& first = reports.front();
    fmt::print("{}\n\n", workload_title(first));
    for (const std::vector<std::string>& cells : table_of(reports)) {
        fmt::print("{:<{}} {:>{}}\n", cells.front(), label_width,
                   fmt::join(cells.begin() + 1, cells.end(), " "), cell_width);
    }
    if (checksums_agree(reports)) {
        fmt::print("\nChecksum {}\n", first.at("checksum").get<std::string>());
    }
}

bool checksums_agree(const std::vector<Json>& reports) {
    return std::ranges::all_of(reports, [&](const Json& report) {
        return report.at("checksum") == reports.front().at("checksum");
    });
}

} // namespace tenure::cli
