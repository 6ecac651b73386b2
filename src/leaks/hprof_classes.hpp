#pragma once

#include "leaks/heap_graph.hpp"
#include "leaks/hprof_types.hpp"

namespace tenure::detail::hprof {

/// Whether it is shown as an array of what it holds, whose class says who it is.
inline bool has_own_class(const RootHolder& holder) {
    return holder.kind != RootPath::Start::root || !holder.name.empty();
}

/// Writes all that comes before the objects. `process` is the one whose threads are in `graph`.
void write_classes(Writer& out, const HeapGraph& graph, std::span<const TypeView> types,
                   pid_t process);

} // namespace tenure::detail::hprof
