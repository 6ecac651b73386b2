#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reading the files of /proc and /sys. All of it may call malloc.

namespace tenure::detail::os {

/// Empty if the file cannot be read to its end.
std::string read_kernel_file(const std::string& path);

/// Keeps empty parts, so there is always at least one.
std::vector<std::string_view> split_at(std::string_view text, char separator);

/// The word in `column` of the first line, if it is a whole number above 0.
std::optional<std::size_t> positive_number(std::string_view text, std::size_t column = 0);

/// The same for the word that follows `label`, in a file with a figure on each line.
std::optional<std::size_t> labelled_number(std::string_view text, std::string_view label);

} // namespace tenure::detail::os
