#include "workloads/arguments.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace workloads {
namespace {

constexpr unsigned most_megabytes = 65'536;

/// Every request's latency is kept, in four bytes.
constexpr double most_requests = 100'000'000;

template <class Number>
void add_number(CLI::App& command, const std::string& name, Number& value, Number least,
                Number most, const std::string& meaning) {
    const std::string range = fmt::format("{} to {}", least, most);
    const std::string kind = std::is_integral_v<Number> ? "a whole number" : "a number";
    // CLI::Range lets NaN through, and words its errors in terms of C++ types.
    const auto check = [=](const std::string& text) {
        Number number{};
        const bool valid =
            CLI::detail::lexical_cast(text, number) && number >= least && number <= most;
        return valid ? "" : fmt::format("'{}' is not {} from {}", text, kind, range);
    };
    command.add_option(name, value, fmt::format("{} ({}; default {})", meaning, range, value))
        ->check(check)
        ->type_name("N");
}

CLI::App& add_workload(CLI::App& command, Settings& settings, Workload workload,
                       const std::string& summary) {
    CLI::App& added = *command.add_subcommand(std::string{name_of(workload)}, summary);
    added.group("Workloads")->fallthrough();
    added.preparse_callback([&settings, workload](std::size_t) { settings.workload = workload; });
    add_number(added, "--threads", settings.threads, 1U, 1024U, "Threads that run the workload");
    return added;
}

void add_churn_options(CLI::App& command, Churn& churn, const std::string& structure,
                       const std::string& operations) {
    add_number(command, "--live-mb", churn.live_mb, 1U, most_megabytes,
               "Megabytes in the " + structure);
    add_number(command, "--operations", churn.operations, 1U, 1'000'000'000U, operations);
}

void add_cache_options(CLI::App& cache, Settings& settings) {
    add_number(cache, "--live-mb", settings.cache_live_mb, 1U, most_megabytes,
               "Megabytes of carts");
    add_number(cache, "--rate", settings.cache_rate, 1U, 10'000'000U, "Requests a second");
    add_number(cache, "--seconds", settings.cache_seconds, 0.01, 3600.0, "Length of the timed run");
    add_number(cache, "--collections", settings.cache_collections, 0U, 1000U,
               "Whole-heap collections to request, evenly spaced");
    cache.callback([&settings] {
        if (settings.cache_rate * settings.cache_seconds > most_requests) {
            throw CLI::ValidationError{
                fmt::format("--rate times --seconds must be at most {} requests", most_requests)};
        }
    });
}

/// Says which workloads there are, where CLI11 would only say that a subcommand is required.
void require_workload(CLI::App& command) {
    std::vector<std::string> names;
    for (const CLI::App* workload : command.get_subcommands({})) {
        names.push_back(workload->get_name());
    }
    const std::string choices = fmt::format("choose from {}", fmt::join(names, ", "));
    command.require_subcommand(0, 1);
    command.allow_extras();
    command.callback([&command, choices] {
        const std::vector<std::string> extras = command.remaining();
        if (command.get_subcommands().empty()) {
            const bool named = !extras.empty() && !extras.front().starts_with('-');
            throw CLI::ValidationError{named ? fmt::format("unknown workload '{}'", extras.front())
                                             : "no workload given",
                                       choices};
        }
        if (!extras.empty()) {
            throw CLI::ValidationError{fmt::format("unexpected '{}'", extras.front()),
                                       "give one workload, and its own options after its name"};
        }
    });
}

} // namespace

void add_workload_arguments(CLI::App& command, Settings& settings) {
    CLI::App& binary_trees = add_workload(command, settings, Workload::binary_trees,
                                          "Build, walk and drop trees beside a long-lived one");
    add_number(binary_trees, "--depth", settings.depth, 6U, 26U, "Depth of the long-lived tree");

    CLI::App& gcbench = add_workload(command, settings, Workload::gcbench,
                                     "Build trees top-down and bottom-up, on each thread");
    add_number(gcbench, "--depth", settings.depth, 6U, 26U, "Depth of the stretch tree");

    CLI::App& splay = add_workload(command, settings, Workload::splay,
                                   "Insert and remove random keys in a large splay tree");
    add_churn_options(splay, settings.splay, "tree", "Pairs of an insertion and a removal");

    CLI::App& map = add_workload(command, settings, Workload::persistent_map,
                                 "Update an immutable hash trie, keeping some old versions");
    add_churn_options(map, settings.persistent_map, "map and its old versions", "Updates");

    CLI::App& window = add_workload(command, settings, Workload::window,
                                    "Keep the latest 1 kB messages in a large ring");
    add_churn_options(window, settings.window, "ring", "Messages that replace an older one");

    add_cache_options(add_workload(command, settings, Workload::cache,
                                   "Serve shopping carts at a fixed rate, and time each request"),
                      settings);

    CLI::App& fragger = add_workload(command, settings, Workload::fragger,
                                     "Drop 90% of many small blocks, and see what stays resident");
    add_number(fragger, "--fill-mb", settings.fragger_fill_mb, 1U, most_megabytes,
               "Megabytes of blocks to make");

    require_workload(command);
}

} // namespace workloads
