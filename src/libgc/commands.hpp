#pragma once

#include <string>

namespace tenure::detail::libgc {

/// Answers `tenure cmd`, on a thread that the program does not know. Throws if it fails.
std::string run_command(std::string_view command, std::string_view argument);

} // namespace tenure::detail::libgc
