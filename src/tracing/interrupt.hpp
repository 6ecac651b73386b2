#pragma once

#include <functional>

namespace tenure::detail {

/// Asked now and then by long work, from any of its threads. Once it is true it stays true until
/// the work has returned, which keeps its place and can be taken up again.
using Interrupt = std::function<bool()>;

inline bool never() { return false; }

} // namespace tenure::detail
