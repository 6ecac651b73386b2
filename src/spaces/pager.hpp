#pragma once

#include "os/thread.hpp"
#include "spaces/regions.hpp"
#include "threads/fork_plan.hpp"

#include <list>

namespace tenure::detail {

/// Threads that fault memory in a little ahead of a growing heap. The first touch of a huge page
/// takes the kernel longer than anything else that an allocation waits for.
class Pager {
public:
    /// Starts as many threads as FaultAhead plans for, which may be none. Throws std::system_error.
    explicit Pager(Regions& regions);
    ~Pager() { shut_down(); }
    Pager(const Pager&) = delete;
    Pager& operator=(const Pager&) = delete;

    void prepare_fork(ForkPlan& plan);

private:
    void serve();
    void shut_down();

    Regions& regions_;
    std::atomic<bool> ending_{false};
    std::list<os::Thread> threads_;
};

} // namespace tenure::detail
