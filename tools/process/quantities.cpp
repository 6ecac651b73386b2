#include "process/quantities.hpp"

#include <fmt/format.h>

#include <cstdint>

namespace tenure::process {

std::string size_words(double bytes) {
    if (bytes < 1024) {
        return fmt::format("{:.0f} B", bytes);
    }
    const char* unit = "kMGT";
    for (bytes /= 1024; bytes >= 1024 && unit[1] != '\0'; bytes /= 1024) {
        ++unit;
    }
    return fmt::format("{:.1f} {}B", bytes, *unit);
}

std::string time_words(double seconds) {
    return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1000)
                       : fmt::format("{:.2f} s", seconds);
}

std::string uptime_words(double seconds) {
    const auto whole = static_cast<std::uint64_t>(seconds);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

} // namespace tenure::process
