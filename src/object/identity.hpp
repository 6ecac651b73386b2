#pragma once

#include "object/object.hpp"

namespace tenure::detail {

/// The number in the object's header, which gets one now if it has none. Never 0. The object is
/// pinned, so no collector is copying its header.
std::uint32_t identity_of(Object object);

} // namespace tenure::detail
