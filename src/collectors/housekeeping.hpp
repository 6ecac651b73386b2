// What collectors do for a heap outside pauses, between one collection and the next.
#pragma once

#include "heap/heap_core.hpp"
#include "os/placement.hpp"

#include <initializer_list>

namespace tenure::detail {

/// Frees the run-time types that a marking has found unused, and reports them.
void unload_types(HeapCore& core);

/// Tells `placement` on which processors the mutators have taken memory since the last call.
void note_busy_processors(HeapCore& core, os::Placement& placement);

/// Gives the system all free memory above -Xms, also that inside the holes of `spaces`.
void release_free_memory(HeapCore& core, std::initializer_list<Space*> spaces);

} // namespace tenure::detail
