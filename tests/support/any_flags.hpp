#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace tenure::test {

/// Returns a number below its argument.
using Chooser = std::function<std::size_t(std::size_t bound)>;

/// A valid choice of flags for any collector and a heap of `heap_bytes`, which is at least 2 MB.
/// Lower numbers from `choose` give fewer flags, so that a failure can be shrunk.
std::string any_flags(std::size_t heap_bytes, const Chooser& choose);

} // namespace tenure::test
