#include "report/calendar.hpp"

#include <cmath>

namespace tenure::report {

void Calendar::add(const Stamp& stamp, double time, unsigned run) {
    constexpr std::size_t most_settings = 1000;
    run_ = run;
    const auto local = stamp.local_time();
    if (!local) {
        return;
    }
    first = first.since_epoch ? first : stamp;
    last = stamp;
    complete_ &= run <= dated_run_ + 1;
    dated_run_ = run;
    // The clock leaves the axis with a new run, with summer time, and when it is corrected.
    if (settings_.empty() ||
        std::abs((*local - time) - (settings_.back().y - settings_.back().x)) > 1) {
        complete_ &= settings_.size() < most_settings;
        if (complete_) {
            settings_.push_back({time, *local});
        }
    }
}

std::vector<Point> Calendar::settings() const {
    return complete_ && dated_run_ == run_ ? settings_ : std::vector<Point>{};
}

} // namespace tenure::report
