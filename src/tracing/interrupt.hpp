#pragma once

#include "os/callback.hpp"

namespace tenure::detail {

/// Tells long work to return early. Any of the work's threads may ask, and once the answer is true
/// it stays true until the work has returned. Interrupted work keeps its place, and can be resumed.
using Interrupt = Callback<bool()>;

inline bool never() { return false; }

} // namespace tenure::detail
