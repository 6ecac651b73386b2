#pragma once

#include "os/futex.hpp"

namespace tenure::detail {

/// A lock that a fork may hold by the dozen, and that the thread which forks can pass through: a
/// host's own handlers may use operator new.
class ShortLock {
public:
    void lock() {
        for (os::Backoff backoff; !is_forking && is_held_.exchange(true);) {
            backoff.wait();
        }
    }
    // Release pairs with the exchange in lock().
    void unlock() {
        if (!is_forking) {
            is_held_.store(false, std::memory_order_release);
        }
    }

    /// Set while this thread holds them all.
    static constinit inline thread_local bool is_forking
        __attribute__((tls_model("initial-exec"))) = false;

private:
    std::atomic<bool> is_held_{false};
};

} // namespace tenure::detail
