#pragma once

#include "leaks/heap_graph.hpp"
#include "leaks/hprof_types.hpp"

namespace tenure::detail::hprof {

/// Whether a root's holder is dumped as an array of the objects that it holds. The array's class is
/// then named after the holder.
inline bool has_own_class(const RootHolder& holder) {
    return !holder.is_one_of_many && (holder.kind != RootPath::Start::root || !holder.name.empty());
}

/// Writes all that comes before the objects. `process` is the one whose threads are in `graph`.
void write_classes(Writer& out, const HeapGraph& graph, std::span<const TypeView> types,
                   pid_t process);

} // namespace tenure::detail::hprof
