#pragma once

#include "os/futex.hpp"
#include "os/rules.hpp"
#include "os/work_probe.hpp"

namespace tenure::detail {

/// A lock that is granted in order of arrival, and whose holder can see that someone waits. Long
/// concurrent work holds it in steps, and so lets a pause in promptly.
class TurnLock {
public:
    void lock() {
        const std::uint32_t ticket = next_++;
        for (std::uint32_t serving = serving_; serving != ticket; serving = serving_) {
            os::wait_while_equal(serving_, serving);
        }
        holder_.claim();
        probe<&WorkProbe::count_lock>(this);
    }

    [[nodiscard]] bool try_lock() {
        std::uint32_t ticket = serving_;
        const bool taken = next_.compare_exchange_strong(ticket, ticket + 1);
        if (taken) {
            holder_.claim();
        }
        return taken;
    }

    /// The lock stays held, and passes from the caller of hand_over() to the caller of take_over().
    void hand_over() { holder_.clear(); }
    void take_over() { holder_.claim(); }
    [[nodiscard]] bool is_held_by_caller() const { return holder_.is_caller(); }

    void unlock() {
        TENURE_HOLDS(*this);
        holder_.clear();
        if (++serving_ != next_) {
            os::wake_all(serving_);
        }
    }

    /// Whether another thread is queued for the lock. For the holder and its workers.
    [[nodiscard]] bool is_wanted() const { return next_ - serving_ > 1; }

private:
    os::FutexWord next_{0};
    os::FutexWord serving_{0};
    LockHolder holder_;
};

} // namespace tenure::detail
