#pragma once

#include "config/config.hpp"
#include "heap/recorder.hpp"
#include "observe/collection_tally.hpp"
#include "observe/perf_image.hpp"

namespace tenure::detail {

/// Names a heap's figures as HotSpot does. Those that it lacks start with "tenure.".
class PerfCounters {
public:
    PerfCounters(const Config& config, const Recorder& recorder, const CollectionTally& tally);

    [[nodiscard]] PerfImage sample() const;

private:
    const Config& config_;
    const Recorder& recorder_;
    const CollectionTally& tally_;
    PerfImage constants_;
};

} // namespace tenure::detail
