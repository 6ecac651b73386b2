#pragma once

#include "os/futex.hpp"
#include "os/rules.hpp"
#include "os/work_probe.hpp"
#include "threads/attachments.hpp"
#include "threads/fork_plan.hpp"

namespace tenure::detail {

/// One of the many locks of a table that running mutators share. A stopped thread may hold it, so
/// whoever sleeps for it is suspended.
///
/// It is a bare futex, because a fork holds all of a table's locks, and ThreadSanitizer allows a
/// thread only 64 mutexes.
class StripeLock {
public:
    void lock() {
        TENURE_RULE(!is_held_by_caller(), "a table's lock is not taken twice by one thread");
        probe<&WorkProbe::count_lock>(this);
        if (!spin()) {
            const Suspension suspension;
            while (state_.exchange(contended) != unlocked) {
                os::wait_while_equal(state_, contended);
            }
        }
        holder_.claim();
    }

    void unlock() {
        holder_.clear();
        if (state_.exchange(unlocked) == contended) {
            os::wake_all(state_);
        }
    }

    [[nodiscard]] bool is_held_by_caller() const { return holder_.is_caller(); }

    void prepare_fork(ForkPlan& plan) {
        lock();
        plan.in_both([this] { unlock(); });
    }

private:
    static constexpr std::uint32_t unlocked = 0;
    static constexpr std::uint32_t locked = 1;
    static constexpr std::uint32_t contended = 2;

    /// Suspending copies the stack, which takes longer than most holders do.
    bool spin() {
        constexpr int tries = 64;
        for (int i = 0; i < tries; ++i) {
            std::uint32_t seen = state_;
            if (seen == unlocked && state_.compare_exchange_strong(seen, locked)) {
                return true;
            }
            os::spin_hint();
        }
        return false;
    }

    os::FutexWord state_{unlocked};
    LockHolder holder_;
};

} // namespace tenure::detail
