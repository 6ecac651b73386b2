#pragma once

#include "threads/fork_plan.hpp"

#include <atomic>
#include <mutex>

namespace tenure::detail {

/// The work that a forked child puts off until it first uses a heap, such as starting its threads.
class ForkRevival {
public:
    /// Before a fork: holds the lock until it ends, and forgets the steps of the last one.
    void begin_fork(ForkPlan& plan);

    /// Has the child's next use of the heap run the steps that `plan` has gathered for it.
    void defer_steps(ForkPlan& plan);

    /// Any thread that can be stopped may call it. Throws std::system_error.
    void run_if_due() {
        if (due_) [[unlikely]] {
            run();
        }
    }

    /// For a heap that is ending, whose threads must not start in the middle of that.
    void cancel() { due_ = false; }

    std::mutex lock;

private:
    void run();

    std::atomic<bool> due_{false};
    ForkPlan::Steps steps_;
};

} // namespace tenure::detail
