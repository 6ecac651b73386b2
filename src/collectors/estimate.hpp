#pragma once

#include <cmath>

namespace tenure::detail {

/// A moving average that follows recent samples, and their spread.
class Estimate {
public:
    /// `guess` holds until the first sample. `weight` is a new sample's share.
    explicit Estimate(double guess = 0, double weight = 0.3) : mean_{guess}, weight_{weight} {}

    void add(double sample) {
        if (samples_++ == 0) {
            mean_ = sample;
            return;
        }
        deviation_ += weight_ * (std::abs(sample - mean_) - deviation_);
        mean_ += weight_ * (sample - mean_);
    }

    [[nodiscard]] double mean() const { return mean_; }

    /// A value that the next sample is unlikely to exceed.
    [[nodiscard]] double padded(double deviations = 2) const {
        return mean_ + deviations * deviation_;
    }

    [[nodiscard]] unsigned long samples() const { return samples_; }

private:
    double mean_;
    double deviation_ = 0;
    double weight_;
    unsigned long samples_ = 0;
};

} // namespace tenure::detail
