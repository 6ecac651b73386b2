#include "config/flag_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <locale>
#include <numeric>
#include <sstream>

namespace tenure::detail {
namespace {

/// Each is 1024 times the one before.
constexpr std::string_view units = "kmgt";

/// Longer than any flag, and short enough to keep messages and the search for a name small.
constexpr std::size_t max_echo_length = 80;

char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::optional<FlagValue> parse_decimal(std::string_view text) {
    if (text.starts_with('+') || text.find_first_not_of("0123456789.eE+-") != text.npos) {
        return std::nullopt;
    }
    // Not std::from_chars, which reads no floating point in libc++ before version 20.
    std::istringstream stream{std::string{text}};
    stream.imbue(std::locale::classic());
    FlagValue value = 0;
    if (!(stream >> value) || !stream.eof()) {
        return std::nullopt;
    }
    return value;
}

std::optional<FlagValue> parse_whole(std::string_view text) {
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    text.remove_prefix(hexadecimal ? 2 : 0);

    FlagValue scale = 1;
    const std::size_t unit = text.empty() ? units.npos : units.find(lower_case(text.back()));
    if (unit != units.npos) {
        scale = std::pow(1024.0, unit + 1);
        text.remove_suffix(1);
    }

    std::uint64_t digits = 0;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), digits, hexadecimal ? 16 : 10);
    if (error == std::errc::invalid_argument || end != text.data() + text.size()) {
        return std::nullopt;
    }
    return error == std::errc{} ? static_cast<FlagValue>(digits) * scale
                                : std::numeric_limits<FlagValue>::infinity();
}

/// Lower case, without the prefix, sign or value.
std::string bare_name(std::string_view word) {
    std::string name{word.substr(0, std::min(word.find('='), max_echo_length))};
    std::ranges::transform(name, name.begin(), lower_case);
    name.erase(0, name.find_first_not_of('-'));
    if (name.starts_with("xx")) {
        name.erase(0, name.find_first_not_of(":+-", 2));
    } else if (name.starts_with("xm")) {
        name.resize(std::min(name.size(), name.find_first_of("0123456789")));
    }
    return name;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::optional<FlagValue> parse_value(FlagKind kind, std::string_view text) {
    return kind == FlagKind::decimal ? parse_decimal(text) : parse_whole(text);
}

std::string format_value(FlagKind kind, FlagValue value) {
    std::string_view unit;
    for (std::size_t next = 0; kind == FlagKind::size && next < units.size(); ++next) {
        if (value == 0 || std::fmod(value, 1024) != 0) {
            break;
        }
        value /= 1024;
        unit = units.substr(next, 1);
    }
    std::array<char, 400> digits{}; // holds any double in fixed notation
    const auto written =
        std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed);
    return std::string{digits.begin(), written.ptr}.append(unit);
}

std::string range_of(const FlagField& field) {
    return format_value(field.kind, field.min) + " to " + format_value(field.kind, field.max);
}

std::string syntax_of(const Flag& flag) {
    const FlagKind kind = field_of(flag).kind;
    const std::string name{flag.name};
    if (kind == FlagKind::toggle) {
        return flag.has_xx_prefix() ? "-XX:+" + name : name;
    }
    const char* const number = kind == FlagKind::size ? "<size>" : "<n>";
    const std::string value{kind == FlagKind::text ? flag.field.placeholder : number};
    return (flag.has_xx_prefix() ? "-XX:" + name + "=" : name) + value;
}

std::string quoted_text(std::string_view text) {
    constexpr std::string_view hex_digits = "0123456789abcdef";
    std::string quoted = "'";
    for (const char letter : text.substr(0, max_echo_length)) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte >= ' ' && byte <= '~') {
            quoted += letter;
        } else {
            quoted += {'\\', 'x', hex_digits[byte / 16], hex_digits[byte % 16]};
        }
    }
    return quoted + (text.size() > max_echo_length ? "...'" : "'");
}

std::string_view nearest_name(std::string_view word, std::span<const std::string_view> names) {
    return *std::ranges::min_element(names, {}, [&](std::string_view name) {
        return edit_distance(word.substr(0, max_echo_length), name);
    });
}

const Flag& nearest_flag(std::string_view word) {
    const std::string wanted = bare_name(word);
    const auto table = flag_table();
    // Relative to the longer name, or short names would be near to everything.
    return *std::ranges::min_element(table, {}, [&](const Flag& flag) {
        const std::string name = bare_name(flag.name);
        return static_cast<double>(edit_distance(wanted, name)) /
               static_cast<double>(std::max(wanted.size(), name.size()));
    });
}

} // namespace tenure::detail
