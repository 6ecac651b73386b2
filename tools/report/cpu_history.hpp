#pragma once

#include "report/buckets.hpp"
#include "report/event.hpp"
#include "report/occurrences.hpp"

namespace tenure::report {

/// The processor time that pauses took, against the time that they lasted.
struct CpuHistory {
    CpuTimes total;
    Peaks user; ///< in milliseconds, like the next two
    Peaks system;
    Peaks real;
    Occurrences waits; ///< pauses in which the collector's threads mostly did not run
    double ran_in_waits_ms = 0;

    void add(const CpuTimes& times, double time);
};

} // namespace tenure::report
