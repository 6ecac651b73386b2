#pragma once

#include "object/object.hpp"

namespace tenure::detail {

/// The object's identity hash, which the first call assigns. Never 0. The object is pinned, so no
/// collector is copying its header.
std::uint32_t identity_of(Object object);

} // namespace tenure::detail
