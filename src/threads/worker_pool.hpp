#pragma once

#include "os/futex.hpp"
#include "os/placement.hpp"
#include "threads/fork_plan.hpp"

#include <list>

namespace tenure::detail {

/// Threads that share a task with its caller. Running one neither allocates nor starts a thread.
class WorkerPool {
public:
    /// `size` counts the caller.
    WorkerPool(unsigned size, const char* name);
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    [[nodiscard]] unsigned size() const { return size_; }

    /// Calls `task(0)` here and `task(i)` on each helper that wakes before that returns, so a
    /// helper that the system is slow to run delays nobody. Tasks must therefore claim their work.
    template <class Task>
    void run(Task&& task) {
        run_erased(&task, [](void* erased, unsigned worker) {
            (*static_cast<std::remove_reference_t<Task>*>(erased))(worker);
        });
    }

    /// Calls `visit(i)` once for each i below `count`, starting them in order.
    template <class Visit>
    void for_each_index(std::size_t count, Visit&& visit) {
        std::atomic<std::size_t> next{0};
        run([&](unsigned /*worker*/) {
            for (std::size_t index = next++; index < count; index = next++) {
                visit(index);
            }
        });
    }

    /// No task is running.
    void prepare_fork(ForkPlan& plan);

private:
    using Call = void (*)(void*, unsigned);

    void run_erased(void* task, Call call);
    void serve(unsigned worker);
    void shut_down();

    static constexpr std::uint32_t open_bit = 1U << 31;

    const unsigned size_;
    void* task_ = nullptr;
    Call call_ = nullptr;
    os::FutexWord round_{0};
    os::FutexWord joined_{0}; ///< helpers inside the task, and open_bit while more may join
    std::atomic<bool> ending_{false};
    os::Placement placement_;
    std::list<os::Thread> helpers_;
};

} // namespace tenure::detail
