#pragma once

#include <tenure/heap.hpp>

#include <string>

namespace tenure::detail {

/// Runs one of the commands of `tenure cmd` and returns what to print. Throws if it cannot.
/// The caller is not attached.
std::string run_diagnostic_command(Heap& heap, std::string_view command, std::string_view argument);

} // namespace tenure::detail
