#pragma once

#include "config/flag_table.hpp"

#include <string>

// How flags and their values are written.

namespace tenure::detail {

/// Empty unless all of `text` is a value of this kind. One too great to count is infinite.
std::optional<FlagValue> parse_value(FlagKind kind, std::string_view text);

/// Text that parse_value() reads back. A size takes the greatest unit that divides it.
std::string format_value(FlagKind kind, FlagValue value);

/// Such as "1m to 1t".
std::string range_of(const FlagField& field);

/// Such as -Xmx<size>, -XX:NewRatio=<n> or -XX:+UseTLAB.
std::string syntax_of(const Flag& flag);

/// A user's text, with all but printable ASCII escaped.
std::string printable_text(std::string_view text);

/// The same in quotes, and cut short.
std::string quoted_text(std::string_view text);

/// For ASCII, whatever the locale.
std::string lower_case(std::string_view text);

/// Cuts `text` at white space that is not in quotes. The words keep their quotes.
std::vector<std::string_view> words_of(std::string_view text);

} // namespace tenure::detail
