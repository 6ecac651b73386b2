#pragma once

#include "os/futex.hpp"

#include <memory>
#include <mutex>

namespace tenure::detail::libgc {

/// Holds what libgc calls the allocation lock. It guards all that the library's parts keep, unless
/// they say otherwise. Marker threads never take it. It nests, so a hook may call the library.
class HeapLock {
public:
    HeapLock() { acquire(); }
    ~HeapLock() { release(); }
    HeapLock(const HeapLock&) = delete;
    HeapLock& operator=(const HeapLock&) = delete;

    static void acquire() {
        if (depth++ != 0) {
            return;
        }
        // Most holders only claim slots, which is quicker than going to sleep.
        for (unsigned spins = 0; spins < 40; ++spins, os::spin_hint()) {
            if (mutex.try_lock()) {
                return;
            }
        }
        mutex.lock();
    }

    static void release() {
        if (--depth == 0) {
            mutex.unlock();
        }
    }

    static bool is_held() { return depth != 0; }

    /// In a forked child, which lacks any other thread that held it.
    static void renew() {
        std::construct_at(&mutex);
        if (is_held()) {
            mutex.lock();
        }
    }

private:
    static constinit inline std::mutex mutex;
    static constinit inline thread_local unsigned depth __attribute__((tls_model("initial-exec"))) =
        0;
};

} // namespace tenure::detail::libgc
