#pragma once

#include "object/object.hpp"

namespace tenure::detail {

/// How an object has left its scope.
enum class Route : std::uint8_t {
    // The object, and all that it refers to.
    field,
    result,
    local,
    exception,
    root,
    pin,
    outside_heap,
    soft_reference,
    weak_map,
    reference_queue,
    finalizer,
    interning,
    capture_list,

    /// The object is dead, but lies where only a collection can free it.
    left_behind,

    // All the objects of the thread's scopes.
    other_thread,
    outgrown,
    scanned_memory,
    other_stack,
};

/// Completes "it escaped through ...".
const char* text_of(Route route);

/// Ends the program.
[[noreturn]] __attribute__((cold)) void refuse_escape(Object object, Route route);

} // namespace tenure::detail
