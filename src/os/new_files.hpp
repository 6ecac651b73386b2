#pragma once

#include "os/callback.hpp"

#include <string>
#include <sys/types.h>

namespace tenure::detail::os {

/// Makes the file `path`, and has `write(descriptor)` fill it. Both return 0 or an errno. After a
/// failure there is no file. It refuses whatever is at `path`, even a link that leads nowhere.
int write_new_file(const char* path, mode_t mode, const Callback<int(int)>& write);

/// For a file that no caller waits for, so that a failure can only be a warning. `write` returns
/// the path to announce, or nothing. It may throw std::bad_alloc, or a std::system_error whose
/// message starts with "tenure: ".
void write_or_warn(const char* what, const Callback<std::string()>& write) noexcept;

} // namespace tenure::detail::os
