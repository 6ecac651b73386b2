#pragma once

#include "os/futex.hpp"

namespace tenure::detail {

/// A lock that is free when its memory is all zeros.
class alignas(64) ShortLock {
public:
    void lock() {
        for (os::Backoff backoff; is_held_.exchange(true);) {
            backoff.wait();
        }
    }
    // Release pairs with the exchange in lock().
    void unlock() { is_held_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> is_held_{false};
};

} // namespace tenure::detail
