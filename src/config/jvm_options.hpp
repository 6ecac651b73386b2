#pragma once

#include <optional>
#include <span>
#include <string_view>

// What a JVM accepts and Tenure has no counterpart for. Knowing these by name is what lets a line
// of JVM flags start while a misspelling stays an error.

namespace tenure::detail {

/// What follows -XX:, without a sign or a value.
std::span<const std::string_view> jvm_flag_names();

std::span<const std::string_view> jvm_log_tags();

struct JvmOption {
    /// How a warning names it. That leaves out any value of the program's own, such as a password.
    std::string_view label;
    bool takes_next_word = false;
};

/// Empty unless `word` is such an option. The label is a part of `word`.
std::optional<JvmOption> jvm_option_in(std::string_view word);

} // namespace tenure::detail
