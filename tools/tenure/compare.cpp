#include "child_process.hpp"
#include "commands.hpp"
#include "comparison_page.hpp"
#include "report_table.hpp"

#include <tenure/errors.hpp>
#include <tenure/options.hpp>

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace tenure::cli {
namespace {

using workloads::Json;

bool chooses_collector(const std::string& flag) {
    return flag == "-XX:+UseParNewGC" || flag == "-XX:+UseParallelOldGC" ||
           flag == help_for(Collector::epsilon).flag ||
           std::ranges::any_of(collector_help(), [&](const CollectorHelp& collector) {
               return flag == collector.flag || flag == "-XX:-" + collector.flag.substr(5);
           });
}

/// A program's own line of flags nearly always has one, and the rest of it is worth comparing.
std::vector<std::string> without_choice_of_collector(std::vector<std::string> arguments) {
    std::string choices;
    for (const std::string& argument : arguments) {
        choices += chooses_collector(argument) ? ' ' + argument : "";
    }
    if (std::erase_if(arguments, chooses_collector) != 0) {
        fmt::print(stderr, "tenure: warning: compare runs every collector, and so ignores{}\n",
                   choices);
    }
    return arguments;
}

/// A whole line, because the child may write to the terminal too.
void show_progress(const CollectorHelp& collector, std::size_t number, std::size_t total) {
    if (isatty(STDERR_FILENO) != 0) {
        fmt::print(stderr, "[{}/{}] Running {}\n", number, total, collector.name);
    }
}

ChildResult run_on(const CollectorHelp& collector, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin() + 1, {collector.flag, "--json"});
    return run_self(std::move(arguments));
}

Json report_in(const ChildResult& child, const CollectorHelp& collector) {
    Json report = Json::parse(child.output);
    if (report.at("collector") != collector.name) {
        throw OptionError{fmt::format("compare runs every collector, but TENURE_OPTIONS chooses {}",
                                      report.at("collector").get<std::string>())};
    }
    return report;
}

void print_checksums(const std::vector<Json>& reports) {
    fmt::print(stderr, "tenure: the checksums differ\n");
    for (const Json& report : reports) {
        fmt::print(stderr, "  {}  {}\n", report.at("checksum").get<std::string>(),
                   report.at("collector").get<std::string>());
    }
}

} // namespace

ExitStatus compare(const Request& request, const std::vector<std::string>& run_arguments) {
    const std::vector<std::string> arguments = without_choice_of_collector(run_arguments);
    if (!request.page_path.empty()) {
        report::check_page_path(request.page_path);
    }
    const std::vector<CollectorHelp> collectors = collector_help();
    std::vector<Json> reports;
    std::vector<std::string> failed;
    std::size_t refusals = 0;
    for (const CollectorHelp& collector : collectors) {
        show_progress(collector, reports.size() + failed.size() + 1, collectors.size());
        const ChildResult child = run_on(collector, arguments);
        if (child.failure.empty()) {
            reports.push_back(report_in(child, collector));
        } else {
            fmt::print(stderr, "tenure: the run on {} {}\n", collector.name, child.failure);
            refusals += child.exit_status == bad_usage ? 1 : 0;
            failed.push_back(collector.name);
        }
    }

    // A flag may suit some collectors only, so one refusal does not end the comparison.
    if (refusals == collectors.size()) {
        return bad_usage;
    }
    if (request.json) {
        const Json all{{"format", workloads::json_format}, {"runs", reports}, {"failed", failed}};
        fmt::print("{}\n", all.dump(2));
    } else if (!reports.empty()) {
        print_reports(reports);
    }
    if (!request.page_path.empty() && !reports.empty()) {
        report::write_page(comparison_page(reports, failed), request.page_path);
    }
    if (!checksums_agree(reports)) {
        print_checksums(reports);
        return failure;
    }
    return failed.empty() ? success : failure;
}

} // namespace tenure::cli
