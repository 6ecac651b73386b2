#pragma once

#include "workloads/outcome.hpp"
#include "workloads/settings.hpp"

#include <string>

namespace peers {

struct Result {
    workloads::Outcome outcome;
    std::uint64_t collections = 0; ///< of the whole heap, inside the timed run
    std::string version;
};

/// Each peer defines it. `heap_mb` is both the initial and the largest heap; 0 leaves the defaults.
Result run(const workloads::Settings& settings, std::uint64_t heap_mb);

} // namespace peers
