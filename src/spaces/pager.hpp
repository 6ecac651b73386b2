#pragma once

#include "os/futex.hpp"
#include "spaces/regions.hpp"
#include "threads/fork_plan.hpp"

namespace tenure::detail {

/// Faults memory in on a thread of its own, a little ahead of a growing heap. The first touch of a
/// huge page takes the kernel longer than anything else that an allocation waits for.
class Pager {
public:
    /// Throws std::system_error.
    explicit Pager(Regions& regions);
    ~Pager();
    Pager(const Pager&) = delete;
    Pager& operator=(const Pager&) = delete;

    void prepare_fork(ForkPlan& plan) { plan.restart(thread_); }

private:
    void serve();

    Regions& regions_;
    std::atomic<bool> ending_{false};
    os::Thread thread_{"tenure-pager", [this] { serve(); }};
};

} // namespace tenure::detail
