// Memory that all copies of the library in a process share.
//
// Each plug-in that links the static library has a copy, with its own globals. But the process has
// one handler for each signal, and a thread may be attached to heaps of several copies.
#pragma once

#include "os/address.hpp"

namespace tenure::detail::os {

/// Each part's offset. Copies of different versions of the library may meet, so any change to what
/// a part holds needs a new version number in process_wide.cpp.
enum class SharedPart : std::size_t { signal_turn = 0, signal_handlers = 64 };
inline constexpr std::size_t process_wide_bytes = 32 * kib;

/// The first call searches the loaded modules, and may throw std::system_error. Later ones are safe
/// in a signal handler. The memory starts as zeros, and is never freed.
Address process_wide_memory();

/// All zeros must be a valid `T`.
template <class T, SharedPart Part>
T& process_wide() {
    static_assert(static_cast<std::size_t>(Part) + sizeof(T) <= process_wide_bytes);
    return *pointer_to<T>(process_wide_memory() + static_cast<std::size_t>(Part));
}

} // namespace tenure::detail::os
