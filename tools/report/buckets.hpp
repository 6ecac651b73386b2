#pragma once

#include "report/page.hpp"

#include <cmath>
#include <vector>

namespace tenure::report {

/// A time series of bounded length. Samples in one slice of time merge, and the slices double in
/// width whenever there are too many. A sample has an `x`, and a `merge` that takes a later one.
template <class Sample, std::size_t Most>
class Buckets {
public:
    void add(const Sample& sample) {
        append(sample);
        while (samples_.size() > Most) {
            width_ *= 2;
            thinned_ = true;
            std::vector<Sample> finer;
            finer.swap(samples_);
            for (const Sample& each : finer) {
                append(each);
            }
        }
    }

    const std::vector<Sample>& samples() const { return samples_; }
    bool thinned() const { return thinned_; }

    std::vector<Point> points() const {
        std::vector<Point> points;
        for (const Sample& sample : samples_) {
            points.push_back(sample.point());
        }
        return points;
    }

private:
    void append(const Sample& sample) {
        if (!samples_.empty() &&
            std::floor(sample.x / width_) <= std::floor(samples_.back().x / width_)) {
            samples_.back().merge(sample);
        } else {
            samples_.push_back(sample);
        }
    }

    std::vector<Sample> samples_;
    double width_ = 1e-6;
    bool thinned_ = false;
};

template <bool Highest>
struct Extreme {
    double x = 0;
    double y = 0;

    void merge(const Extreme& later) {
        if (Highest ? later.y > y : later.y < y) {
            *this = later;
        }
    }
    Point point() const { return {x, y}; }
};

struct Flow {
    double x = 0;
    double amount = 0;
    double seconds = 0;

    void merge(const Flow& later) {
        *this = {later.x, amount + later.amount, seconds + later.seconds};
    }
    Point point() const { return {x, amount / seconds}; }
};

/// Far more than a chart has pixels, so that zooming in shows more.
inline constexpr std::size_t most_extremes = 4000;

using Peaks = Buckets<Extreme<true>, most_extremes>;
using Troughs = Buckets<Extreme<false>, most_extremes>;

/// Fewer, because the rate between two collections is noisy.
using Rates = Buckets<Flow, 120>;

} // namespace tenure::report
