#pragma once

#include "os/futex.hpp"

namespace tenure::detail {

/// The program's threads that are waiting for a cycle to free memory.
class MemoryWaits {
public:
    /// Counts its thread as waiting. That comes before its first look at the free memory, so that
    /// no wake-up is lost.
    class Waiter {
    public:
        explicit Waiter(MemoryWaits& waits) : waits_{waits} { ++waits_.waiting_; }
        ~Waiter() { --waits_.waiting_; }
        Waiter(const Waiter&) = delete;
        Waiter& operator=(const Waiter&) = delete;

        /// Returns once wake() has been called since the last wait(), or since the Waiter was made.
        void wait() {
            os::wait_while_equal(waits_.news_, seen_);
            seen_ = waits_.news_;
        }
        void wait_at_most(Duration limit) const {
            os::wait_while_equal(waits_.news_, seen_, limit);
        }

    private:
        MemoryWaits& waits_;
        std::uint32_t seen_ = waits_.news_;
    };

    /// Memory has been freed, a cycle has ended, or the old lock is free again.
    void wake() {
        ++news_;
        if (any()) {
            os::wake_all(news_);
        }
    }

    [[nodiscard]] bool any() const { return waiting_ != 0; }

    /// In a forked child, which has none of the threads.
    void forget() {
        waiting_ = 0;
        stalled = 0;
    }

    /// Those that have no memory at all, and are not merely slowed down.
    std::atomic<unsigned> stalled{0};

private:
    os::FutexWord news_{0};
    std::atomic<unsigned> waiting_{0};
};

} // namespace tenure::detail
