#pragma once

#include <span>
#include <string>
#include <string_view>

// What a user may have meant by a name that is unknown. Each function returns words to append to
// the complaint, or nothing unless a slip of the fingers explains the name.

namespace tenure::detail {

/// `prefix` goes before the name that is suggested.
std::string suggest_name(std::string_view word, std::span<const std::string_view> names,
                         std::string_view prefix = {});

/// Looks among Tenure's flags and the JVM's other options.
std::string suggest_flag(std::string_view word);

} // namespace tenure::detail
