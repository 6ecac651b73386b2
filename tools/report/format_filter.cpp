#include "report/format_filter.hpp"

#include <cmath>

namespace tenure::report {

bool FormatFilter::admits(const Event& event, Format format) {
    if (event.kind == Event::Kind::launch) {
        last_pause_.reset();
        repeating_.reset();
    } else if (event.kind == Event::Kind::pause) {
        // The unified format gives a duration to the microsecond.
        constexpr double rounding = 1.5e-6;
        const bool follows_other_format = last_pause_ && last_pause_->format != format;
        if (!follows_other_format && repeating_ == format) {
            repeating_.reset();
        } else if (follows_other_format && !repeating_ &&
                   std::abs(event.seconds - last_pause_->seconds) < rounding) {
            repeating_ = format;
            found_repeats_ = true;
        }
        last_pause_ = {format, event.seconds};
    }
    return repeating_ != format;
}

} // namespace tenure::report
