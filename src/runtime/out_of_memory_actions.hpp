#pragma once

namespace tenure::detail {

struct Config;

/// Does what OnOutOfMemoryError, CrashOnOutOfMemoryError and ExitOnOutOfMemoryError ask, in that
/// order. So it may not return. Call it before OutOfMemory is thrown, and after any dump.
void act_on_out_of_memory(const Config& config, const char* cause) noexcept;

} // namespace tenure::detail
