#pragma once

#include <tenure/detail/thread_block.hpp>

namespace tenure {

/// A hash of which object this is, the same however often it moves; 0 for null. Different objects
/// collide about once in 2^32. A pointer to a base, a member or an element stands for the whole
/// object, and one to no managed object ends the program.
[[nodiscard]] TENURE_API std::size_t identity_hash(const void* object) noexcept;

} // namespace tenure
