#pragma once

#include "os/address.hpp"
#include "os/clock.hpp"

#include <algorithm>

namespace tenure::detail {

/// Decides when a program is idle, and worth a collection. It reads no clock.
///
/// Data can die without any allocation, so a program that stays idle is collected again. The
/// interval grows fourfold each time, until the program allocates in earnest.
class IdlePolicy {
public:
    /// Less than this is not worth a collection.
    static constexpr std::size_t least_bytes = 16 * mib;

    struct Reading {
        Instant now;
        std::uint64_t allocated_bytes = 0;
        std::size_t spare_bytes = 0; ///< committed, above -Xms
    };

    IdlePolicy(Duration delay, Instant now) : delay_{delay}, busy_{.now = now} {}

    /// Call it several times in each `delay`.
    bool is_due(const Reading& reading) {
        if (reading.allocated_bytes >= busy_.allocated_bytes + mib) {
            busy_ = reading;
        }
        if (reading.allocated_bytes >= collected_.allocated_bytes + reading.spare_bytes / 4) {
            rest_ = {};
        }
        // One more follows the collection that made the heap small: data that died while it marked
        // is still there, and so are its forwarding tables.
        return std::max(reading.spare_bytes, collected_.spare_bytes) >= least_bytes &&
               reading.now - busy_.now >= delay_ && reading.now - collected_.now >= rest_;
    }

    /// `reading` has the time at which the collection ended, and the sizes from before it began.
    void collected(const Reading& reading) {
        collected_ = reading;
        rest_ = std::max(delay_, std::min<Duration>(4 * rest_, std::chrono::hours{1}));
    }

private:
    const Duration delay_;
    Reading busy_; ///< when it was last seen to allocate more than a trickle
    Reading collected_;
    Duration rest_{};
};

} // namespace tenure::detail
