#pragma once

#include "config/config.hpp"
#include "observe/collection_tally.hpp"
#include "observe/perf_image.hpp"

#include <functional>

namespace tenure::detail {

/// How the sampler's thread reads a heap's own figures.
struct CounterSource {
    std::function<Stats()> stats;
    std::function<Duration()> uptime;
    std::function<std::size_t()> static_type_count;
};

/// Names a heap's figures as HotSpot does. Those that it lacks start with "tenure.".
class PerfCounters {
public:
    PerfCounters(const Config& config, CounterSource source, const CollectionTally& tally);

    [[nodiscard]] PerfImage sample() const;

private:
    const Config& config_;
    CounterSource source_;
    const CollectionTally& tally_;
    PerfImage constants_;
};

} // namespace tenure::detail
