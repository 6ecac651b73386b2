#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tenure::check {

/// Without a byte order mark. Throws std::runtime_error.
std::string read_text(const std::filesystem::path& path);

/// The names in the #include lines of a file that a build system wrote.
std::vector<std::string> includes_in(const std::filesystem::path& path);

/// Splits a command as a shell does.
std::vector<std::string> words_of(const std::string& command);

} // namespace tenure::check
