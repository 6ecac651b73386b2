#pragma once

#include <tenure/heap.hpp>

namespace tenure::detail {

/// For tenure::remote: finds all that is dead, with a concurrent cycle where the collector has one.
/// It does nothing if a thread that never polls would hold the others up.
TENURE_API void collect_periodically(Heap& heap);

} // namespace tenure::detail
