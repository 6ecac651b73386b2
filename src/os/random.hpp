#pragma once

#include <cstdint>

namespace tenure::detail::os {

/// From the kernel's generator. If that is refused or not ready, from the clock and from where the
/// process was loaded.
std::uint64_t random_word();

} // namespace tenure::detail::os
