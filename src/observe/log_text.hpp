#pragma once

#include "os/clock.hpp"

#include <string>

// Numbers and times as logs print them, whatever the locale.

namespace tenure::detail {

using WallClock = std::chrono::system_clock;

/// `duration` in `unit`s, rounded down to `decimals` places.
std::string decimal_text(Duration duration, Duration unit, unsigned decimals);

inline std::string seconds_text(Duration duration, unsigned decimals = 3) {
    return decimal_text(duration, std::chrono::seconds{1}, decimals);
}

inline std::string millis_text(Duration duration, unsigned decimals = 3) {
    return decimal_text(duration, std::chrono::milliseconds{1}, decimals);
}

/// `format` is strftime's.
std::string calendar_text(WallClock::time_point time, const char* format, bool utc = false);

/// Such as 2026-01-31T16:20:23.101+0100.
std::string iso_text(WallClock::time_point time, bool utc = false);

/// Turns a heap's uptime into the time of a line. Events are printed once they have ended, so those
/// of different threads may overlap; the lines' times never go back.
class LogClock {
public:
    /// `uptime` is the heap's now.
    explicit LogClock(Duration uptime)
        : birth_{WallClock::now() - std::chrono::duration_cast<WallClock::duration>(uptime)},
          monotonic_birth_{Clock::now() - uptime} {}

    void advance_to(Duration uptime) { uptime_ = std::max(uptime_, uptime); }
    [[nodiscard]] Duration uptime() const { return uptime_; }
    [[nodiscard]] WallClock::time_point time() const {
        return birth_ + std::chrono::duration_cast<WallClock::duration>(uptime_);
    }

    /// Since some moment such as the machine's start. Setting the date does not change it.
    [[nodiscard]] Duration monotonic_time() const {
        return (monotonic_birth_ + uptime_).time_since_epoch();
    }

private:
    WallClock::time_point birth_;
    Instant monotonic_birth_;
    Duration uptime_{};
};

} // namespace tenure::detail
