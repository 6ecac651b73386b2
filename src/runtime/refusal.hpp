#pragma once

#include "heap/heap_thread.hpp"
#include "profile/profile_files.hpp"

namespace tenure::detail {

/// Does all that the flags ask for when an allocation fails, and throws OutOfMemory.
[[noreturn]] void refuse_allocation(HeapThread& thread, const char* cause, std::size_t bytes,
                                    Shortage shortage);

} // namespace tenure::detail
