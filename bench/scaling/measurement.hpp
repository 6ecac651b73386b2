#pragma once

#include "phases.hpp"

#include <string>

namespace scaling {

struct Sizes {
    std::size_t live_mb = 4096;
    std::size_t workers = 8;
    std::size_t threads = 64;
    std::size_t turnovers = 4; ///< the bytes to allocate, over those that are alive
};

struct Measurement {
    std::vector<Phase> phases;
    std::vector<SharedLock> locks;
    double allocated_gb = 0;
    std::uint64_t young_collections = 0;
    std::uint64_t old_collections = 0;
};

/// Builds the live data in a new heap, and measures what follows. `flags` select the collector, and
/// win over the benchmark's own.
Measurement measure(const Sizes& sizes, const std::string& flags);

} // namespace scaling
