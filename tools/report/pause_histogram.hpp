#pragma once

#include "report/page.hpp"

#include <cstdint>
#include <map>
#include <vector>

namespace tenure::report {

/// Durations in milliseconds. Keeping four significant digits of each bounds the memory.
class PauseHistogram {
public:
    void add(double millis);

    std::uint64_t count() const { return count_; }
    double total() const { return total_; }
    double longest() const { return longest_; }

    /// By nearest rank: 2 is the median, and 100 the 99th percentile.
    double exceeded_by_one_in(double samples) const;

    /// On the percentile scale, up to the longest.
    std::vector<Point> curve() const;

private:
    std::map<double, std::uint64_t> counts_;
    std::uint64_t count_ = 0;
    double total_ = 0;
    double longest_ = 0;
};

} // namespace tenure::report
