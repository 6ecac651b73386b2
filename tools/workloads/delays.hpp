#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

namespace workloads {

/// Small, because every sample is kept: percentiles are exact.
using Delay = std::chrono::duration<float, std::milli>;

inline constexpr double curve_steps_per_nine = 5;

/// A summary of pauses, latencies or hiccups, in milliseconds. All zero if there were none.
struct Percentiles {
    std::size_t count = 0;
    double p50 = 0;
    double p99 = 0;
    double p99_9 = 0;
    double p99_99 = 0;
    double max = 0;
    /// From the least to the greatest, in even steps on a scale of 0%, 90%, 99% and so on.
    std::vector<double> curve;
};

/// By nearest rank, so each figure is one of the samples.
Percentiles percentiles_of(std::vector<Delay> samples);

} // namespace workloads
