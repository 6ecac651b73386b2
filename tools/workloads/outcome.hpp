#pragma once

#include "workloads/delays.hpp"

#include <cstdint>
#include <optional>

namespace workloads {

/// What one thread did, or the sum over all threads.
struct Tally {
    std::uint64_t operations = 0; ///< in the timed run
    std::uint64_t checksum = 0;
};

/// The process's memory against the data that it still holds.
struct Footprint {
    std::uint64_t resident_bytes = 0;
    std::uint64_t live_bytes = 0;
};

/// What a workload measures under any memory model.
struct Outcome {
    Tally tally;
    double seconds = 0;
    double cpu_seconds = 0;
    std::uint64_t peak_resident_bytes = 0;
    std::optional<Percentiles> latency; ///< of cache
    std::optional<Footprint> footprint; ///< of fragger
};

/// Told when the timed run starts and stops, on one of the workload's threads.
class Observer {
public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    virtual void on_start() = 0;
    virtual void on_stop() = 0;
};

} // namespace workloads
