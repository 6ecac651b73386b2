#include "config/flag_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <locale>
#include <sstream>

namespace tenure::detail {
namespace {

/// Each is 1024 times the one before.
constexpr std::string_view size_units = "kmgt";

/// Longer than any flag, and short enough to keep messages small.
constexpr std::size_t max_echo_length = 80;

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
    const std::size_t unit =
        text.empty() ? size_units.npos : size_units.find(lower_case(text.substr(text.size() - 1)));
    if (unit != size_units.npos) {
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

} // namespace

std::optional<FlagValue> parse_value(FlagKind kind, std::string_view text) {
    return kind == FlagKind::decimal ? parse_decimal(text) : parse_whole(text);
}

std::string format_value(FlagKind kind, FlagValue value) {
    std::string_view unit;
    for (std::size_t next = 0; kind == FlagKind::size && next < size_units.size(); ++next) {
        if (value == 0 || std::fmod(value, 1024) != 0) {
            break;
        }
        value /= 1024;
        unit = size_units.substr(next, 1);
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

std::string printable_text(std::string_view text) {
    constexpr std::string_view hex_digits = "0123456789abcdef";
    std::string printable;
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte >= ' ' && byte <= '~') {
            printable += letter;
        } else {
            printable += {'\\', 'x', hex_digits[byte / 16], hex_digits[byte % 16]};
        }
    }
    return printable;
}

std::string quoted_text(std::string_view text) {
    return "'" + printable_text(text.substr(0, max_echo_length)) +
           (text.size() > max_echo_length ? "...'" : "'");
}

std::string lower_case(std::string_view text) {
    std::string lower{text};
    for (char& letter : lower) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lower;
}

std::vector<std::string_view> words_of(std::string_view text) {
    constexpr std::string_view white_space = " \t\n\v\f\r";
    std::vector<std::string_view> words;
    for (std::size_t start = text.find_first_not_of(white_space); start != text.npos;) {
        std::size_t end = text.find_first_of(white_space, start);
        const std::string_view head = text.substr(0, end);
        // A single quote counts only at the start of a value, since a path may hold an apostrophe.
        const std::size_t single = head.find("='", start);
        const std::size_t opening =
            std::min(head.find('"', start), single == text.npos ? single : single + 1);
        if (opening != text.npos) {
            const std::size_t closing = text.find(text[opening], opening + 1);
            end = closing == text.npos ? end : text.find_first_of(white_space, closing);
        }
        words.push_back(text.substr(start, end - start));
        start = text.find_first_not_of(white_space, end);
    }
    return words;
}

} // namespace tenure::detail
