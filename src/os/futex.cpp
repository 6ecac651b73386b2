#include "os/futex.hpp"

#include "os/work_probe.hpp"

#include <cerrno>
#include <climits>
#include <ctime>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenure::detail::os {

namespace {

// A barrier may wait between a failed call of the program's and its look at errno.
void wait(const FutexWord& word, std::uint32_t value, const timespec* timeout) {
    const ProbedWaiting waiting;
    const int saved_errno = errno;
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout, nullptr, 0);
    errno = saved_errno;
}

} // namespace

void wait_while_equal(const FutexWord& word, std::uint32_t value) { wait(word, value, nullptr); }

void wait_while_equal(const FutexWord& word, std::uint32_t value, Duration limit) {
    const timespec timeout{limit.count() / std::nano::den, limit.count() % std::nano::den};
    wait(word, value, &timeout);
}

void wake_all(const FutexWord& word) {
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

void Backoff::wait() {
    const ProbedWaiting waiting;
    constexpr unsigned spins = 200;
    constexpr unsigned yields = 400;
    if (rounds_ < spins) {
        spin_hint();
    } else if (rounds_ < spins + yields) {
        sched_yield();
    } else {
        wait_while_equal(FutexWord{0}, 0, std::chrono::microseconds{30});
        return;
    }
    ++rounds_;
}

} // namespace tenure::detail::os
