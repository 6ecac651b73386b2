#pragma once

#include "os/address.hpp"

#include <array>
#include <functional>
#include <sys/types.h>
#include <thread>

namespace tenure::detail::os {

/// Starts a named thread that takes none of the host's signals. Throws std::system_error.
std::jthread start_thread(const char* name, std::function<void()> body);

/// The calling thread's stack. Throws std::system_error.
Span own_stack();

/// Ends with a zero, and is empty if the thread has gone. It does not call malloc.
using ThreadName = std::array<char, 17>;
ThreadName thread_name(pid_t process, pid_t thread);

} // namespace tenure::detail::os
