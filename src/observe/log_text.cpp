#include "observe/log_text.hpp"

#include "os/output.hpp"

#include <array>
#include <ctime>

namespace tenure::detail {

std::string decimal_text(Duration duration, Duration unit, unsigned decimals) {
    Duration step = unit;
    for (unsigned place = 0; place < decimals; ++place) {
        step /= 10;
    }
    duration = std::max(duration, Duration{});
    return os::text("%jd.%0*jd", std::intmax_t{duration / unit}, static_cast<int>(decimals),
                    std::intmax_t{duration % unit / step});
}

std::string calendar_text(WallClock::time_point time, const char* format, bool utc) {
    const std::time_t whole = WallClock::to_time_t(time);
    std::tm parts{};
    (utc ? gmtime_r : localtime_r)(&whole, &parts);
    std::array<char, 64> text{};
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
#pragma GCC diagnostic pop
}

std::string iso_text(WallClock::time_point time, bool utc) {
    const long millis = time.time_since_epoch() / std::chrono::milliseconds{1} % 1000;
    return calendar_text(time, os::text("%%Y-%%m-%%dT%%H:%%M:%%S.%03ld%%z", millis).c_str(), utc);
}

} // namespace tenure::detail
