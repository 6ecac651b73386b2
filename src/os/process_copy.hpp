#pragma once

#include <functional>
#include <sys/types.h>

namespace tenure::detail::os {

/// A child process that sees this one's memory as it was at one moment. The host does not notice
/// it: no fork handler runs, no SIGCHLD comes, and wait() does not find it.
class ProcessCopy {
public:
    /// Runs `work` in the copy, which has one thread and no open file but `descriptor` and stderr.
    /// Any lock may be held there for ever, so it must not call malloc, use a stream or throw. It
    /// returns 0 or an errno. A pause may call this.
    void start(int descriptor, const std::function<int()>& work);

    /// For the thread that called start(). Returns 0, or the errno of the work or of the copy.
    [[nodiscard]] int wait() const;

private:
    pid_t child_ = -1;
    int error_ = 0;
};

} // namespace tenure::detail::os
