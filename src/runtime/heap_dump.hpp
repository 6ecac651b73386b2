#pragma once

namespace tenure::detail {

class GarbageCollector;

/// Does what -XX:+HeapDumpOnOutOfMemoryError asks, once for each heap. A failure is a warning.
void dump_on_out_of_memory(GarbageCollector& collector) noexcept;

} // namespace tenure::detail
