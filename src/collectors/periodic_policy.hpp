#pragma once

#include "config/config.hpp"
#include "os/clock.hpp"

namespace tenure::detail {

/// G1PeriodicGCInterval: decides when a heap has gone too long without a collection. It reads no
/// clock.
class PeriodicPolicy {
public:
    struct Reading {
        Instant now;
        std::uint64_t collections = 0;
        double load = 0; ///< the machine's load average
    };

    /// Zero if the heap has no periodic collections.
    static Duration interval_of(const Config& config) {
        return std::chrono::milliseconds{
            config.collector == Collector::g1 ? config.g1_periodic_gc_millis : 0};
    }

    PeriodicPolicy(const Config& config, Instant now)
        : interval_{interval_of(config)}, most_load_{config.g1_periodic_gc_load_threshold},
          collected_{.now = now} {}

    /// Call it several times in each interval.
    bool is_due(const Reading& reading) {
        if (reading.collections != collected_.collections) {
            collected_ = reading;
        }
        return reading.now - collected_.now >= interval_ &&
               (most_load_ == 0 || reading.load <= most_load_);
    }

private:
    const Duration interval_;
    const double most_load_;
    Reading collected_; ///< the first after the latest collection
};

} // namespace tenure::detail
