#include "spaces/pager.hpp"

#include "os/placement.hpp"
#include "os/thread.hpp"

namespace tenure::detail {

Pager::Pager(Regions& regions) : regions_{regions} { thread_.start(); }

Pager::~Pager() {
    ending_ = true;
    ++regions_.growth_signal;
    os::wake_all(regions_.growth_signal);
}

void Pager::serve() {
    for (os::Placement placement;;) {
        const std::uint32_t seen = regions_.growth_signal;
        if (ending_) {
            return;
        }
        if (placement.avoid_only(regions_.growing_processor)) {
            placement.place(pthread_self(), 1);
        }
        if (!regions_.fault_in_next()) {
            os::wait_while_equal(regions_.growth_signal, seen);
        }
    }
}

} // namespace tenure::detail
