#include "report/pause_histogram.hpp"

#include <algorithm>
#include <cmath>

namespace tenure::report {

void PauseHistogram::add(double millis) {
    double step = 0.001;
    while (millis >= step * 10'000) {
        step *= 10;
    }
    ++counts_[std::round(millis / step) * step];
    ++count_;
    total_ += millis;
    longest_ = std::max(longest_, millis);
}

double PauseHistogram::exceeded_by_one_in(double samples) const {
    const auto above = static_cast<std::uint64_t>(static_cast<double>(count_) / samples);
    std::uint64_t rank = 0;
    for (const auto& [millis, count] : counts_) {
        rank += count;
        if (above > 0 && rank >= count_ - above) {
            return std::min(millis, longest_);
        }
    }
    return longest_;
}

std::vector<Point> PauseHistogram::curve() const {
    std::vector<Point> points;
    double one_in = 1;
    for (int tenths = 0; one_in <= static_cast<double>(count_); ++tenths) {
        one_in = std::pow(10.0, tenths / 10.0);
        points.push_back({tenths / 10.0, exceeded_by_one_in(one_in)});
    }
    return points;
}

} // namespace tenure::report
