#pragma once

#include "os/clock.hpp"

#include <atomic>
#include <cstdint>

// Waiting that is safe in a signal handler. Waits may end early: callers check their condition.

namespace tenure::detail::os {

using FutexWord = std::atomic<std::uint32_t>;

void wait_while_equal(const FutexWord& word, std::uint32_t value);
void wait_while_equal(const FutexWord& word, std::uint32_t value, Duration limit);
void wake_all(const FutexWord& word);

inline void spin_hint() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    asm volatile("yield");
#endif
}

/// Waits a little longer at each call: it spins, then yields, then sleeps.
class Backoff {
public:
    void wait();

private:
    unsigned rounds_ = 0;
};

} // namespace tenure::detail::os
