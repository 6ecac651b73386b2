#include "report/durations.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <cstdlib>

namespace tenure::report {
namespace {

/// Rounds before it divides, so that the small unit never shows a whole large one.
std::string in_two_units(double small_units, double per_large, const char* large,
                         const char* small) {
    const double whole = std::round(small_units);
    return fmt::format("{:.0f} {} {:.0f} {}", std::floor(whole / per_large), large,
                       std::fmod(whole, per_large), small);
}

} // namespace

std::string readable_seconds(double seconds) {
    constexpr double hour = 3600;
    if (seconds < 120) {
        return fmt::format("{:.3f} s", seconds);
    }
    if (std::round(seconds) < hour) {
        return in_two_units(seconds, 60, "min", "s");
    }
    return seconds < 48 * hour ? in_two_units(seconds / 60, 60, "h", "min")
                               : in_two_units(seconds / hour, 24, "d", "h");
}

std::string readable_millis(double millis, int decimals) {
    return millis < 1e4 ? fmt::format("{:.{}f} ms", millis, decimals)
                        : readable_seconds(millis / 1e3);
}

std::string readable_date(const Stamp& stamp) {
    constexpr double year_10000 = 253402300800;
    const auto local = stamp.local_time();
    if (!local || *local < 0 || *local >= year_10000) {
        return {};
    }
    const int zone = std::abs(stamp.zone_minutes);
    return fmt::format("{:%F %T} {}{:02}{:02}", fmt::gmtime(static_cast<std::time_t>(*local)),
                       stamp.zone_minutes < 0 ? '-' : '+', zone / 60, zone % 60);
}

} // namespace tenure::report
