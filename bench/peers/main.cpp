#include "peer.hpp"

#include "workloads/arguments.hpp"
#include "workloads/outcome_json.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

namespace {

int run_from_arguments(int argc, char** argv) {
    CLI::App app{"Runs one of Tenure's workloads on another memory manager, and prints JSON."};
    workloads::Settings settings;
    std::uint64_t heap_mb = 0;
    app.add_option("--heap-mb", heap_mb, "Initial and largest heap, for a peer that collects");
    workloads::add_workload_arguments(app, settings);
    CLI11_PARSE(app, argc, argv);

    const peers::Result result = peers::run(settings, heap_mb);
    workloads::Json report = json_of(settings, result.outcome);
    report["old_collections"] = result.collections;
    report["version"] = result.version;
    std::cout << report.dump(2) << '\n';
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    try {
        return run_from_arguments(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
