#pragma once

#include "os/address.hpp"
#include "os/futex.hpp"

#include <array>
#include <atomic>
#include <sched.h>

namespace tenure::detail {

/// Several `T`s that serve equally well, each used by one thread at a time.
///
/// A thread takes the first one that is free, starting from its processor's. So it does not wait
/// for a thread that the system has descheduled, unless one such thread is in every lane. Nothing
/// here calls malloc, and a signal handler may use it.
template <class T, std::size_t Count = 16>
class Lanes {
public:
    /// Calls `use(T&)` once, and returns its result.
    template <class Use>
    auto with_any(Use&& use) {
        auto index = static_cast<std::size_t>(sched_getcpu());
        for (os::Backoff backoff;; backoff.wait()) {
            for (std::size_t tried = 0; tried < Count; ++tried) {
                if (Lane& lane = lanes_[index++ % Count]; lane.try_enter()) {
                    const Leaving leaving{lane};
                    return use(lane.value);
                }
            }
        }
    }

    /// Calls `use(T&)` for each in turn, and waits for those that are in use.
    template <class Use>
    void for_each(Use&& use) {
        for (Lane& lane : lanes_) {
            for (os::Backoff backoff; !lane.try_enter();) {
                backoff.wait();
            }
            const Leaving leaving{lane};
            use(lane.value);
        }
    }

private:
    struct alignas(cache_line_bytes) Lane {
        bool try_enter() { return !in_use && !in_use.exchange(true); }

        std::atomic<bool> in_use{false};
        T value{};
    };

    struct Leaving {
        ~Leaving() { lane.in_use = false; }
        Lane& lane;
    };

    std::array<Lane, Count> lanes_;
};

} // namespace tenure::detail
