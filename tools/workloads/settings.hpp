#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace workloads {

inline constexpr std::uint64_t megabyte = std::uint64_t{1} << 20U;

enum class Workload { binary_trees, gcbench, splay, persistent_map, window, cache, fragger };

/// The size of a workload that fills a structure, and then replaces its contents bit by bit.
struct Churn {
    unsigned live_mb;
    unsigned operations;
};

/// Which workload to run, and how large. The defaults are the full sizes.
struct Settings {
    Workload workload = Workload::binary_trees;
    unsigned threads = 1;

    unsigned depth = 20; ///< of binary-trees and gcbench

    Churn splay{.live_mb = 200, .operations = 500'000};
    Churn persistent_map{.live_mb = 200, .operations = 700'000};
    Churn window{.live_mb = 200, .operations = 2'000'000};

    unsigned cache_live_mb = 256;
    unsigned cache_rate = 100'000;
    double cache_seconds = 10;
    unsigned cache_collections = 0;

    unsigned fragger_fill_mb = 1024;
};

std::string_view name_of(Workload workload);

/// The heap that the workload is meant to run in; none if it is meant for default flags.
std::optional<std::uint64_t> default_heap_mb(const Settings& settings);

/// One thread's part of `total`, and at least 1.
unsigned per_thread(std::uint64_t total, const Settings& settings);

} // namespace workloads
