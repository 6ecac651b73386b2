// Assertions for the rules that the protocols rest on: who holds which lock, what does not nest.
// The sanitizer builds and the soak define TENURE_CHECK_RULES. Elsewhere they cost nothing.
#pragma once

#include "os/fatal.hpp"

#include <atomic>
#include <mutex>
#include <pthread.h>

/// Ends the process unless `condition` holds. `rule` says in words what should have been true.
#define TENURE_RULE(condition, rule)                                                               \
    do {                                                                                           \
        if (::tenure::detail::checks_rules && !(condition)) {                                      \
            ::tenure::detail::fatal("a rule of the library is broken at %s:%d: %s", __FILE__,      \
                                    __LINE__, rule);                                               \
        }                                                                                          \
    } while (false)

/// For a function whose caller must hold `lock`.
#define TENURE_HOLDS(lock) TENURE_RULE((lock).is_held_by_caller(), "the caller holds " #lock)

namespace tenure::detail {

#ifdef TENURE_CHECK_RULES
inline constexpr bool checks_rules = true;
#else
inline constexpr bool checks_rules = false;
#endif

/// Which thread holds a lock. It is recorded only in builds that check the rules.
class LockHolder {
public:
    void claim() { record(pthread_self()); }
    void clear() { record(pthread_t{}); }
    [[nodiscard]] bool is_caller() const { return pthread_equal(holder_, pthread_self()) != 0; }

private:
    void record(pthread_t holder) {
        if constexpr (checks_rules) {
            holder_ = holder;
        }
    }

    std::atomic<pthread_t> holder_{};
};

/// A std::mutex that TENURE_HOLDS can ask.
class CheckedMutex {
public:
    void lock() {
        TENURE_RULE(!is_held_by_caller(), "a mutex is not taken twice by one thread");
        mutex_.lock();
        holder_.claim();
    }

    [[nodiscard]] bool try_lock() {
        const bool taken = mutex_.try_lock();
        if (taken) {
            holder_.claim();
        }
        return taken;
    }

    void unlock() {
        holder_.clear();
        mutex_.unlock();
    }

    [[nodiscard]] bool is_held_by_caller() const { return holder_.is_caller(); }

private:
    std::mutex mutex_;
    LockHolder holder_;
};

} // namespace tenure::detail
