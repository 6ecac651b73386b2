#pragma once

#include "os/futex.hpp"
#include "os/memory.hpp"
#include "os/placement.hpp"

#include <array>

namespace tenure::detail::libgc {

/// A thread that faults memory in just ahead of a growing heap, so that the program does not wait
/// while the kernel clears it. It changes no byte. Like a Tracer it is never destroyed.
class Pager {
public:
    /// Throws std::system_error.
    Pager() { thread_.start(); }

    /// `pages` replaces the zone's last request. The caller has the heap's lock.
    void request(std::size_t zone, Span pages) {
        if (placement_.avoid_only(os::Placement::current_processor())) {
            placement_.place(thread_, 1);
        }
        wanted_[zone].start = pages.start;
        wanted_[zone].end = pages.end;
        ++requests_;
        os::wake_all(requests_);
    }

private:
    /// Both only rise, so any mix of old and new values is a range inside the zone.
    struct Wanted {
        std::atomic<Address> start{0};
        std::atomic<Address> end{0};
    };

    [[noreturn]] void serve() {
        for (std::array<Address, 2> done{};;) {
            const std::uint32_t seen = requests_;
            for (std::size_t zone = 0; zone < done.size(); ++zone) {
                const Address end = wanted_[zone].end;
                const Address start = std::max(done[zone], wanted_[zone].start.load());
                if (start < end) {
                    os::fault_in({start, done[zone] = end});
                }
            }
            os::wait_while_equal(requests_, seen);
        }
    }

    std::array<Wanted, 2> wanted_;
    os::FutexWord requests_{0};
    os::Placement placement_;
    os::Thread thread_{"tenure-pager", [this] { serve(); }};
};

} // namespace tenure::detail::libgc
