#pragma once

#include <mutex>

namespace tenure::detail {

class HeapCore;

/// Does what -XX:+HeapDumpOnOutOfMemoryError asks, once for each heap. A failure is a warning.
void dump_on_out_of_memory(HeapCore& core, std::once_flag& once) noexcept;

} // namespace tenure::detail
