#include "report/log_clock.hpp"

#include <algorithm>

namespace tenure::report {

double LogClock::place(const Event& event) {
    if (event.kind == Event::Kind::launch) {
        launch_ = event.end;
        epoch_at_launch_.reset();
        return now_;
    }
    const auto uptime = uptime_of(event.end);
    const auto reading = uptime ? uptime : event.end.since_epoch;
    if (!reading) {
        if (!timed_) {
            runs_ += launch_ || runs_ == 0 ? 1 : 0;
            launch_.reset();
            now_ += event.kind == Event::Kind::pause || event.scope != Event::Scope::none ? 1 : 0;
        }
        return now_;
    }
    // Threads write their lines slightly out of order, so a small step back is not a new run.
    const double latest = now_ - offset_;
    const bool went_back = *reading < latest - std::clamp(latest / 2, 0.01, 1.0);
    if (!timed_ || launch_ || went_back || by_uptime_ != uptime.has_value()) {
        start_run(event, *reading, uptime.has_value());
    }
    now_ = std::max(now_, *reading + offset_);
    return *reading + offset_;
}

/// JDK 8's threads can garble each other's uptime, and then the date stands in for it.
std::optional<double> LogClock::uptime_of(const Stamp& stamp) {
    if (stamp.since_epoch && stamp.uptime) {
        epoch_at_launch_ = *stamp.since_epoch - *stamp.uptime;
    } else if (stamp.since_epoch && epoch_at_launch_) {
        return *stamp.since_epoch - *epoch_at_launch_;
    }
    return stamp.uptime;
}

void LogClock::start_run(const Event& event, double reading, bool by_uptime) {
    by_uptime_ = by_uptime;
    double first = reading - event.seconds;
    if (launch_) {
        first = std::min(first, by_uptime_ ? launch_->uptime.value_or(0)
                                           : launch_->since_epoch.value_or(first));
    }
    if (!timed_) {
        start_ = now_ = by_uptime_ ? first : 0;
        runs_ = 0;
    }
    offset_ = now_ - first;
    timed_ = true;
    launch_.reset();
    ++runs_;
}

} // namespace tenure::report
