#pragma once

#include "os/address.hpp"

namespace tenure::detail::os {

/// Looks up the calling thread's stack, once. Throws std::system_error.
void find_own_stack();

/// The calling thread's stack, all of it readable. It contains `address` if that is on the stack:
/// the main thread's grows, up to a limit that may be raised or absent, so its span is extended on
/// demand. Safe in a signal handler. The thread has called find_own_stack().
Span own_stack(Address address);

/// Where the outermost frame of the calling thread's own stack ends, or somewhere past that. What
/// follows holds its thread_locals, or the program's arguments. It may take the loader's lock.
Address find_end_of_frames();

/// Whether reading the word at `address` would succeed. Safe in a signal handler.
bool is_readable(Address address);

} // namespace tenure::detail::os
