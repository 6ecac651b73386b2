#include "os/process_copy.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tenure::detail::os {
namespace {

// The same number on every architecture. The headers of older systems lack it.
constexpr long close_range_call = 436;

/// A socket or pipe that the host closes must not stay open here. Before Linux 5.9 it does.
void close_descriptors_except(int kept) {
    const auto close_between = [](int first, unsigned end) {
        if (static_cast<unsigned>(first) < end) {
            syscall(close_range_call, first, end - 1, 0);
        }
    };
    const auto [low, high] = std::minmax({kept, STDERR_FILENO});
    close_between(0, static_cast<unsigned>(low));
    close_between(low + 1, static_cast<unsigned>(high));
    close_between(high + 1, ~0U);
}

} // namespace

void ProcessCopy::start(int descriptor, const std::function<int()>& work) {
    // The host's handlers must not run in the copy.
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);

    const pid_t parent = getpid();
    // With no flags, clone is a fork that sends no signal at its end.
    child_ = static_cast<pid_t>(syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L));
    if (child_ < 0 && errno == EINVAL) { // an emulator, which knows only the usual kind
        child_ = static_cast<pid_t>(syscall(SYS_clone, long{SIGCHLD}, 0L, 0L, 0L, 0L));
    }
    if (child_ == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close_descriptors_except(descriptor);
        syscall(SYS_exit_group, getppid() == parent ? work() : ECANCELED);
    }
    error_ = child_ < 0 ? errno : 0;
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

int ProcessCopy::wait() const {
    if (child_ < 0) {
        return error_;
    }
    int status = 0;
    while (waitpid(child_, &status, __WALL) < 0) {
        if (errno != EINTR) {
            return errno;
        }
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : ECANCELED;
}

} // namespace tenure::detail::os
