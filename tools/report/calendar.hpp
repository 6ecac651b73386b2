#pragma once

#include "report/event.hpp"
#include "report/page.hpp"

#include <vector>

namespace tenure::report {

/// Ties the axis of time to the dates in a log.
class Calendar {
public:
    /// `time` is where on the axis the stamp lies.
    void add(const Stamp& stamp, double time, unsigned run);

    /// For Axis::clock. Empty unless every run has dates.
    std::vector<Point> settings() const;

    Stamp first;
    Stamp last;

private:
    std::vector<Point> settings_;
    unsigned run_ = 0;
    unsigned dated_run_ = 0;
    bool complete_ = true;
};

} // namespace tenure::report
