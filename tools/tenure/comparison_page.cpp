#include "comparison_page.hpp"

#include "report_table.hpp"

#include <fmt/format.h>

namespace tenure::cli {
namespace {

using workloads::Json;

report::Chart curves_of(const std::vector<Json>& reports, const char* key, const char* title,
                        const char* caption) {
    using Scale = report::Axis::Scale;
    report::Chart chart{
        title, caption,           {"Percentile", Scale::percentile}, {"ms", Scale::logarithmic},
        {},    "There were none."};
    for (const Json& run : reports) {
        std::vector<report::Point> points;
        for (const Json& millis : run.at(key).at("curve")) {
            const auto step = static_cast<double>(points.size());
            points.push_back({step / workloads::curve_steps_per_nine, millis.get<double>()});
        }
        chart.series.push_back({run.at("collector").get<std::string>(), points});
    }
    return chart;
}

} // namespace

report::Page comparison_page(const std::vector<Json>& reports,
                             const std::vector<std::string>& failed) {
    const Json& first = reports.front();
    report::Page page;
    page.title = "Collectors compared";
    page.subtitle = workload_title(first);
    for (const Json& flag : first.at("flags")) {
        if (flag != first.at("collector_flag")) {
            page.subtitle += " " + flag.get<std::string>();
        }
    }
    if (first.contains("latency_ms")) {
        page.charts.push_back(curves_of(reports, "latency_ms", "Request latency",
                                        "From each request's intended start."));
    }
    if (first.contains("hiccup_ms")) {
        page.charts.push_back(curves_of(reports, "hiccup_ms", "Hiccups",
                                        "How late a thread woke from a sleep of 1 ms."));
    }
    page.charts.push_back(curves_of(reports, "pause_ms", "Pauses",
                                    "Stops of all threads. A collector with none has no curve."));
    page.tables.push_back({"Measurements", table_of(reports)});
    for (const std::string& collector : failed) {
        page.notes.push_back(fmt::format("The run on {} failed.", collector));
    }
    if (!checksums_agree(reports)) {
        page.notes.emplace_back("The checksums differ.");
    }
    return page;
}

} // namespace tenure::cli
