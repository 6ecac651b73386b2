#include "report/fields.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

namespace tenure::report {
namespace {

std::optional<std::uint64_t> take_digits(std::string_view& text) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{}) {
        return {};
    }
    text.remove_prefix(end - text.data());
    return value;
}

/// Skips a size or a share in parentheses, and returns it if it is a size.
std::optional<double> take_capacity(std::string_view& text) {
    const std::size_t close = text.find(')');
    if (!text.starts_with('(') || close == std::string_view::npos) {
        return {};
    }
    std::string_view inside = text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    return take_bytes(inside);
}

} // namespace

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string_view take_last_word(std::string_view& text) {
    const std::size_t start = text.rfind(' ') + 1;
    const std::string_view word = text.substr(start);
    text = text.substr(0, start == 0 ? 0 : start - 1);
    return word;
}

bool take(std::string_view& text, std::string_view literal) {
    const bool found = text.starts_with(literal);
    text.remove_prefix(found ? literal.size() : 0);
    return found;
}

std::optional<double> take_number(std::string_view& text) {
    const auto whole = take_digits(text);
    if (!whole) {
        return {};
    }
    auto value = static_cast<double>(*whole);
    if (std::string_view rest = text; take(rest, ".") || take(rest, ",")) {
        const std::size_t length = rest.size();
        if (const auto fraction = take_digits(rest)) {
            value += static_cast<double>(*fraction) / std::pow(10.0, length - rest.size());
            text = rest;
        }
    }
    return value;
}

std::optional<double> take_bytes(std::string_view& text) {
    constexpr std::string_view units = "BKMGT";
    std::string_view rest = text;
    const auto number = take_number(rest);
    const std::size_t power = rest.empty() ? units.npos : units.find(rest.front());
    if (!number || power == units.npos) {
        return {};
    }
    text = rest.substr(1);
    return *number * static_cast<double>(std::uint64_t{1} << (10 * power));
}

std::optional<Change> take_change(std::string_view& text) {
    std::string_view rest = text;
    const auto before = take_bytes(rest);
    take_capacity(rest);
    const auto after = before && take(rest, "->") ? take_bytes(rest) : std::nullopt;
    if (!after) {
        return {};
    }
    const Change change{*before, *after, take_capacity(rest)};
    text = rest;
    return change;
}

bool take_date(std::string_view& text, Stamp& stamp) {
    using namespace std::chrono;
    std::string_view rest = text;
    std::array<unsigned, 5> parts{};
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const auto part = take_digits(rest);
        if (!part || !take(rest, std::string_view{"--T::"}.substr(i, 1))) {
            return false;
        }
        parts[i] = static_cast<unsigned>(*part);
    }
    const auto second = take_number(rest);
    const year_month_day date{year(static_cast<int>(parts[0])), month(parts[1]), day(parts[2])};
    if (!second || !date.ok()) {
        return false;
    }
    // The zone matters when summer time starts or ends within a log.
    const int east = take(rest, "+") ? 1 : take(rest, "-") ? -1 : 0;
    std::string_view zone_digits = rest.substr(0, east == 0 ? 0 : 4);
    const std::size_t zone_length = zone_digits.size();
    const auto zone = static_cast<int>(take_digits(zone_digits).value_or(0));
    const sys_seconds minute = sys_days{date} + hours{parts[3]} + minutes{parts[4]};
    text = rest.substr(zone_length - zone_digits.size());
    stamp.zone_minutes = east * (zone / 100 * 60 + zone % 100);
    stamp.since_epoch =
        static_cast<double>(minute.time_since_epoch().count()) + *second - 60 * stamp.zone_minutes;
    return true;
}

std::optional<Event> take_cpu_times(std::string_view& text) {
    std::string_view rest = text;
    const auto after = [&](std::string_view unified, std::string_view jdk8) {
        return take(rest, unified) || take(rest, jdk8) ? take_number(rest) : std::nullopt;
    };
    const auto user = after("User=", "user=");
    const auto system = after("s Sys=", " sys=");
    const auto real = after("s Real=", ", real=");
    if (!user || !system || !real) {
        return {};
    }
    text = rest;
    Event event;
    event.kind = Event::Kind::cpu_times;
    event.cpu = {*user, *system, *real};
    return event;
}

const Generation* generation_at(std::string_view text) {
    // A name comes before any that is its start.
    static constexpr std::array<Generation, 13> generations{{
        {"Metaspace", "", Role::metadata},
        {"Perm", "", Role::metadata},
        {"PSPermGen", "", Role::metadata},
        {"CMS Perm", "", Role::metadata},
        {"DefNew", "Serial", Role::young},
        {"Tenured", "Serial", Role::old},
        {"PSYoungGen", "Parallel", Role::young},
        {"ParOldGen", "Parallel", Role::old},
        {"PSOldGen", "Parallel", Role::old},
        {"ParNew", "CMS", Role::young},
        {"CMS", "CMS", Role::old},
        {"ASParNew", "CMS", Role::young},
        {"ASCMS", "CMS", Role::old},
    }};
    const auto* found = std::ranges::find_if(
        generations, [&](const Generation& each) { return text.starts_with(each.name); });
    return found == generations.end() ? nullptr : found;
}

} // namespace tenure::report
