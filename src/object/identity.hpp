#pragma once

#include <cstdint>

namespace tenure::detail {

/// A number for a header's hash field. It is never 0, and never the key of a bias.
std::uint32_t next_identity();

} // namespace tenure::detail
