#pragma once

#include "report/buckets.hpp"
#include "report/event.hpp"

namespace tenure::report {

/// The sizes of the heap or of one generation, in megabytes.
struct SizeHistory {
    Peaks before;
    Troughs after;
    Peaks capacity;
    double peak = 0;

    void add(const Change& change, double time);
};

/// A history for each generation. A log that gives one of the two and the heap implies the other.
struct GenerationHistory {
    ByRole<SizeHistory> sizes;

    void add(const Event& event, double time);
};

} // namespace tenure::report
