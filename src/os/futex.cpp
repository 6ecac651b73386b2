#include "os/futex.hpp"

#include <climits>
#include <ctime>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenure::detail::os {

void wait_while_equal(const FutexWord& word, std::uint32_t value) {
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
}

void wait_while_equal(const FutexWord& word, std::uint32_t value, Duration limit) {
    const timespec timeout{limit.count() / std::nano::den, limit.count() % std::nano::den};
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, &timeout, nullptr, 0);
}

void wake_all(const FutexWord& word) {
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

void Backoff::wait() {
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
