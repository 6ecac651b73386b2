// Messages to standard error, cut at 1 KB, that are safe inside a pause or a signal handler.
#pragma once

namespace tenure::detail {

/// Prints "tenure: " and the message, and aborts.
[[noreturn]] __attribute__((cold, format(printf, 1, 2))) void fatal(const char* format, ...);

/// Prints "tenure: warning: " and the message.
__attribute__((cold, format(printf, 1, 2))) void warn_briefly(const char* format, ...);

} // namespace tenure::detail
