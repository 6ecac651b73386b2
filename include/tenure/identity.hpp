#pragma once

#include <tenure/detail/thread_block.hpp>

namespace tenure {

/// A hash of which object this is, the same however often it moves; 0 for null. `object` is a
/// pointer that make() returned. Different objects collide about once in 2^32.
[[nodiscard]] TENURE_API std::size_t identity_hash(const void* object) noexcept;

} // namespace tenure
