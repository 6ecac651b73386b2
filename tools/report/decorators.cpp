#include "report/decorators.hpp"

#include "report/fields.hpp"

#include <cmath>

namespace tenure::report {
namespace {

/// HotSpot prints each uptime after the absolute time of the same unit, so the last one wins.
void read_clock(std::string_view field, Stamp& stamp) {
    constexpr double least_epoch_millis = 1e12;
    if (take_date(field, stamp)) {
        return;
    }
    const auto number = take_number(field);
    if (!number) {
        return;
    }
    if (field == "ms" && *number >= least_epoch_millis) {
        stamp.since_epoch = *number / 1e3;
    } else if (field == "s") {
        stamp.uptime = number;
    } else if (field == "ms" || (field == "ns" && !stamp.uptime)) {
        stamp.uptime = *number / (field == "ms" ? 1e3 : 1e9);
    }
}

/// JDK 1.4.0 gives the least and the greatest uptimes an exponent, as in "1.5e-006: ".
std::optional<double> uptime_with_exponent(std::string_view prefix) {
    const auto mantissa = take_number(prefix);
    const double sign = take(prefix, "e-") ? -1 : take(prefix, "e+") ? 1 : 0;
    const auto exponent = take_number(prefix);
    if (!mantissa || sign == 0 || !exponent || *exponent > 9 || prefix != ": ") {
        return {};
    }
    return *mantissa * std::pow(10.0, sign * *exponent);
}

/// However two threads mix their stamps, the first field is whole.
Stamp first_of_mixed_stamps(std::string_view prefix) {
    Stamp stamp;
    if (!only_stamps(prefix) || take_date(prefix, stamp)) {
        return stamp;
    }
    const std::string_view field = prefix.substr(0, prefix.find(": "));
    const bool fractional = field.find_first_of(".,") != field.npos;
    if (const auto number = take_number(prefix); fractional && prefix.starts_with(": ")) {
        stamp.uptime = number;
    }
    return stamp;
}

Stamp last_stamp_in(std::string_view prefix) {
    constexpr std::size_t date_length = std::string_view{"2024-03-01T16:20:24.389+0100"}.size();
    Stamp stamp;
    // Two threads can write their stamps into each other, so there may be several.
    // Some builds put only a space after the date.
    while (prefix.ends_with(": ") || (stamp.uptime && prefix.ends_with(' '))) {
        prefix.remove_suffix(prefix.ends_with(": ") ? 2 : 1);
        if (prefix.size() >= date_length) {
            std::string_view date = prefix.substr(prefix.size() - date_length);
            // One that ends early has lost the start of its year.
            if (Stamp dated = stamp; take_date(date, dated) && date.empty()) {
                return dated;
            }
        }
        std::string_view field = prefix.substr(prefix.find_last_not_of("0123456789.,#") + 1);
        prefix.remove_suffix(field.size());
        // After a sign, the digits are those of another thread's time zone.
        if (prefix.ends_with('+') || prefix.ends_with('-')) {
            break;
        }
        // Dots that a program prints to show progress would spoil the number.
        field.remove_prefix(std::min(field.find_first_not_of(".,"), field.size()));
        const bool fractional = field.find_first_of(".,") != field.npos;
        const auto number = take_number(field);
        if (fractional && field.empty() && !stamp.uptime) {
            stamp.uptime = number;
        }
    }
    return stamp;
}

} // namespace

Decorators decorators_ending(std::string_view prefix) {
    Decorators decorators;
    prefix = trimmed(prefix);
    while (prefix.ends_with(']') && contains(prefix, "[")) {
        const std::size_t open = prefix.rfind('[');
        const std::string_view field = trimmed(prefix.substr(open + 1, prefix.size() - open - 2));
        decorators.present = true;
        decorators.verbose |= field == "debug" || field == "trace";
        read_clock(field, decorators.stamp);
        prefix = prefix.substr(0, open);
    }
    return decorators;
}

Stamp jdk8_stamp_ending(std::string_view prefix) {
    if (const auto uptime = uptime_with_exponent(prefix)) {
        return {uptime, {}};
    }
    const Stamp stamp = last_stamp_in(prefix);
    return stamp.empty() ? first_of_mixed_stamps(prefix) : stamp;
}

bool only_stamps(std::string_view text) {
    return text.find_first_not_of(" 0123456789.,:+-T#") == text.npos;
}

} // namespace tenure::report
