#pragma once

#include <cstdint>

// Built with TENURE_SOAK, the library calls in here from each basic block, so a thread can be held
// up at any branch of a protocol, under a lock, in a pause or in the signal handler.

namespace tenure::test {

/// Chooses the blocks that delay. Call it before any thread starts.
void start_delays(std::uint64_t seed);

struct DelayCounts {
    std::uint64_t delays = 0;
    std::uint64_t blocks = 0; ///< that have delayed
};

DelayCounts delay_counts();

} // namespace tenure::test
