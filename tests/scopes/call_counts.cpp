#include "call_counts.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

namespace {

thread_local long lock_count = 0;

/// The kernel turns each system call of this thread into SIGSYS while this says to block it.
thread_local volatile char dispatch = SYSCALL_DISPATCH_FILTER_ALLOW;

} // namespace

// NOLINTBEGIN: the linker's names
extern "C" {
int __real_pthread_mutex_lock(pthread_mutex_t*);
void* __real_malloc(std::size_t);
void* __real__Znwm(std::size_t);

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
    ++lock_count;
    return __real_pthread_mutex_lock(mutex);
}

void* __wrap_malloc(std::size_t bytes) {
    ++lock_count;
    return __real_malloc(bytes);
}

void* __wrap__Znwm(std::size_t bytes) {
    ++lock_count;
    return __real__Znwm(bytes);
}
}
// NOLINTEND

namespace tenure::test {

CallCounts count_calls_in(const std::function<void()>& work) {
    const auto previous =
        std::signal(SIGSYS, [](int) { dispatch = SYSCALL_DISPATCH_FILTER_ALLOW; });
    const bool traps =
        prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &dispatch) == 0;
    rusage before{};
    rusage after{};
    getrusage(RUSAGE_THREAD, &before);
    lock_count = 0;
    dispatch = SYSCALL_DISPATCH_FILTER_BLOCK;
    work();
    const long calls = dispatch == SYSCALL_DISPATCH_FILTER_BLOCK ? 0 : 1;
    dispatch = SYSCALL_DISPATCH_FILTER_ALLOW;
    const long locks = lock_count;
    getrusage(RUSAGE_THREAD, &after);
    prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0);
    std::signal(SIGSYS, previous);
    return {.locks = locks,
            .page_faults = after.ru_minflt + after.ru_majflt - before.ru_minflt - before.ru_majflt,
            .sleeps = after.ru_nvcsw - before.ru_nvcsw,
            .system_calls = traps ? std::optional{calls} : std::nullopt};
}

} // namespace tenure::test
