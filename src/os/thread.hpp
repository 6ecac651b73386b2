#pragma once

#include "os/address.hpp"

#include <functional>
#include <thread>

namespace tenure::detail::os {

/// Starts a named thread that takes none of the host's signals. Throws std::system_error.
std::jthread start_thread(const char* name, std::function<void()> body);

/// The calling thread's stack. Throws std::system_error.
Span own_stack();

} // namespace tenure::detail::os
