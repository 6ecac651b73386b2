#pragma once

#include "report/event.hpp"

namespace tenure::report {

/// Puts events on one axis: seconds of uptime, with any further runs following the first. In a
/// log with no times, the axis counts events.
class LogClock {
public:
    /// Returns where the event ends.
    double place(const Event& event);

    bool timed() const { return timed_; }
    double start() const { return start_; }
    double now() const { return now_; }
    double span() const { return now_ - start_; }
    unsigned runs() const { return runs_; }

private:
    std::optional<double> uptime_of(const Stamp& stamp);
    void start_run(const Event& event, double reading, bool by_uptime);

    bool timed_ = false;
    bool by_uptime_ = false;
    std::optional<Stamp> launch_; ///< until the first event after it
    std::optional<double> epoch_at_launch_;
    double offset_ = 0;
    double start_ = 0;
    double now_ = 0;
    unsigned runs_ = 0;
};

} // namespace tenure::report
