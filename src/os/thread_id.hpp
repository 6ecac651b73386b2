#pragma once

#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

namespace tenure::detail::os {

/// The kernel's number for the calling thread. glibc has gettid() only from version 2.30.
inline pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

} // namespace tenure::detail::os
