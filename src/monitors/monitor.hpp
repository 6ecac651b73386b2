#pragma once

#include "object/object.hpp"
#include "os/clock.hpp"

#include <tenure/detail/stack_pin.hpp>

namespace tenure::detail {

struct Waiter;

/// One operation on an object's monitor. It knows nothing of owners, re-entry or biases: an
/// object that is entered or waited on here has an identity, so it has no bias and gets none.
///
/// A thin lock is the header's `locked` bit. A thread that spins for it in vain inflates the
/// monitor: it joins a queue in a side table, sets `inflated`, and parks. Unlocking clears both
/// bits, and wakes one thread if `inflated` was set. That thread competes for the lock again, and
/// sets `inflated` again if others remain. So an idle monitor is deflated: nothing of it is left.
///
/// The object is pinned during each operation, parking included. No collector is then copying its
/// header, and its address can be the side table's key.
class Monitor {
public:
    explicit Monitor(const void* object) : pin_{object}, object_{address_of(object)} {}

    [[nodiscard]] bool is_locked() const { return object_.header().is_locked(); }

    void enter() const {
        if (!try_enter(0)) [[unlikely]] {
            contend(0);
        }
    }

    // The caller of the following holds the lock.

    void exit() const {
        constexpr std::uint64_t both = Header::locked_bit | Header::inflated_bit;
        Header header = object_.header();
        while (!object_.replace_header(header, Header{header.bits & ~both})) {
        }
        if ((header.bits & Header::inflated_bit) != 0) [[unlikely]] {
            wake_one();
        }
    }

    /// Says whether a notification came before `deadline`.
    [[nodiscard]] bool wait(Instant deadline) const;

    /// Moves up to `count` threads from the wait set to the queue for the lock.
    void notify(std::size_t count) const;

    /// In a forked child, which has none of the threads that were parked.
    static void forget_waiters();

private:
    /// Sets `flags` along with the lock.
    [[nodiscard]] bool try_enter(std::uint64_t flags) const {
        for (Header header = object_.header(); !header.is_locked();) {
            if (object_.replace_header(header, Header{header.bits | Header::locked_bit | flags})) {
                return true;
            }
        }
        return false;
    }

    void contend(std::uint64_t flags) const;
    [[nodiscard]] bool spin(std::uint64_t flags) const;
    [[nodiscard]] bool inflate(Waiter& waiter) const;
    void wake_one() const;

    StackPin pin_;
    Object object_;
};

} // namespace tenure::detail
