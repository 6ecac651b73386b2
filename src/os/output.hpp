#pragma once

#include <string>
#include <string_view>

namespace tenure::detail::os {

/// Writes all of `bytes`, and returns 0 or the errno of the failure. A closed pipe or a limit on
/// the file's size is such a failure, and raises no signal. It does not call malloc.
int write_all(int descriptor, std::string_view bytes);

/// Prints "tenure: warning: " and the message. Not through stderr, whose lock a thread that waits
/// for the caller may hold.
void warn(std::string_view message);

/// Like snprintf. Give it no floating point, which depends on the locale.
__attribute__((format(printf, 1, 2))) std::string text(const char* format, ...);

} // namespace tenure::detail::os
