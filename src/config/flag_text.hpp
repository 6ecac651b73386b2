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

/// A user's text in quotes, cut short, with all but printable ASCII escaped.
std::string quoted_text(std::string_view text);

std::string_view nearest_name(std::string_view word, std::span<const std::string_view> names);

/// The flag whose name is the fewest edits away from the name in `word`.
const Flag& nearest_flag(std::string_view word);

} // namespace tenure::detail
