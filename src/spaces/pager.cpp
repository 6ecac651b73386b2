#include "spaces/pager.hpp"

#include "os/placement.hpp"

namespace tenure::detail {

Pager::Pager(Regions& regions) : regions_{regions} {
    try {
        while (threads_.size() < regions.fault_ahead().thread_count()) {
            threads_.emplace_back("tenure-pager", [this] { serve(); }).start();
        }
    } catch (...) {
        shut_down();
        throw;
    }
}

void Pager::shut_down() {
    ending_ = true;
    regions_.fault_ahead().wake();
    threads_.clear();
}

void Pager::prepare_fork(ForkPlan& plan) {
    for (os::Thread& thread : threads_) {
        plan.restart(thread);
    }
}

void Pager::serve() {
    FaultAhead& plan = regions_.fault_ahead();
    for (os::Placement placement;;) {
        const std::uint32_t seen = plan.signal;
        if (ending_) {
            return;
        }
        if (placement.avoid_only(plan.growing_processor)) {
            placement.place(pthread_self(), 1);
        }
        if (!regions_.fault_in_next()) {
            os::wait_while_equal(plan.signal, seen);
        }
    }
}

} // namespace tenure::detail
