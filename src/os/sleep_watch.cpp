#include "os/sleep_watch.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <pthread.h>
#include <ratio>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenure::detail::os {
namespace {

/// Fills `text`, which starts as zeros. By raw calls, which are no cancellation points.
void read_task_file(pid_t thread, const char* name, std::span<char> text) {
    std::array<char, 64> path{};
    std::snprintf(path.data(), path.size(), "/proc/self/task/%d/%s", thread, name);
    if (const long file = syscall(SYS_openat, AT_FDCWD, path.data(), O_RDONLY | O_CLOEXEC);
        file >= 0) {
        syscall(SYS_read, file, text.data(), text.size() - 1);
        syscall(SYS_close, file);
    }
}

} // namespace

void SleepWatch::begin(const SystemCall& call) {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    pthread_getcpuclockid(pthread_self(), &clock_);
    call_ = call;
    sleeps_before_ = usage.ru_nvcsw;
    asleep_at_.reset();
}

bool SleepWatch::is_unbroken(pid_t thread) {
    const int saved_errno = errno;
    if (!asleep_at_) {
        const std::optional<std::int64_t> time = processor_time();
        if (is_in_same_call(thread) && has_slept_once(thread)) {
            asleep_at_ = time;
        }
    }
    const bool unbroken = asleep_at_ && asleep_at_ == processor_time();
    errno = saved_errno;
    return unbroken;
}

// The file says "running", or: the call's number, six arguments, the stack pointer and the address.
bool SleepWatch::is_in_same_call(pid_t thread) const {
    std::array<char, 256> text{};
    read_task_file(thread, "syscall", text);
    std::array<Address, 9> fields{};
    char* rest = text.data();
    for (Address& field : fields) {
        field = std::strtoull(rest, &rest, 0);
    }
    return fields[7] == call_.stack_pointer && fields[8] == call_.return_address &&
           fields[1] == call_.first_argument.value_or(fields[1]);
}

bool SleepWatch::has_slept_once(pid_t thread) const {
    std::array<char, 4 * kib> text{};
    read_task_file(thread, "status", text);
    constexpr const char* label = "\nvoluntary_ctxt_switches:";
    const char* const line = std::strstr(text.data(), label);
    return line != nullptr &&
           std::strtol(line + std::strlen(label), nullptr, 10) == sleeps_before_ + 1;
}

std::optional<std::int64_t> SleepWatch::processor_time() const {
    timespec time{};
    if (clock_gettime(clock_, &time) != 0) {
        return std::nullopt;
    }
    return time.tv_sec * std::nano::den + time.tv_nsec;
}

} // namespace tenure::detail::os
