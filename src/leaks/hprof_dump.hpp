#pragma once

#include "leaks/heap_graph.hpp"

namespace tenure::detail {

/// Writes the reachable objects of `process` in the HPROF format, without calling malloc. Returns 0
/// or an errno.
int write_hprof(const HeapGraph& graph, pid_t process, int descriptor);

} // namespace tenure::detail
