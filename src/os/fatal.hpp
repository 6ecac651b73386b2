#pragma once

namespace tenure::detail {

/// Prints "tenure: " and the message to standard error, and aborts. Safe inside a pause.
[[noreturn]] __attribute__((cold, format(printf, 1, 2))) void fatal(const char* format, ...);

} // namespace tenure::detail
