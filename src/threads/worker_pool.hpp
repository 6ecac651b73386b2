#pragma once

#include "os/futex.hpp"
#include "os/placement.hpp"
#include "os/thread.hpp"
#include "os/work_probe.hpp"
#include "threads/fork_plan.hpp"

#include <atomic>
#include <list>
#include <type_traits>

namespace tenure::detail {

/// Deals out the numbers of a task's pieces of work, from 0 up, to the workers that ask.
class WorkCounter {
public:
    [[nodiscard]] std::size_t claim() {
        probe<&WorkProbe::end_piece>();
        return next_++;
    }

    /// How many have been asked for, which may be more than there are.
    [[nodiscard]] std::size_t claimed() const { return next_; }

    /// No worker may be claiming meanwhile.
    void reset() { next_ = 0; }

private:
    std::atomic<std::size_t> next_{0};
};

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
    /// helper that the system is slow to run delays nobody. Tasks must therefore claim their work,
    /// as from a WorkCounter. One task runs at a time. `caller` names it to the WorkProbe.
    template <class Task>
    void run(Task&& task, const char* caller = __builtin_FUNCTION()) {
        const Call call = [](void* erased, unsigned worker) {
            (*static_cast<std::remove_reference_t<Task>*>(erased))(worker);
        };
        run_erased(&task, call, probes_work ? caller : nullptr);
    }

    /// Calls `visit(i)` once for each i below `count`, starting them in order.
    template <class Visit>
    void for_each_index(std::size_t count, Visit&& visit,
                        const char* caller = __builtin_FUNCTION()) {
        WorkCounter indices;
        auto visit_claimed = [&](unsigned /*worker*/) {
            for (std::size_t index = indices.claim(); index < count; index = indices.claim()) {
                visit(index);
            }
        };
        run(visit_claimed, caller);
    }

    /// The child has no helper left inside a task that is running.
    void prepare_fork(ForkPlan& plan);

private:
    using Call = void (*)(void*, unsigned);

    void run_erased(void* task, Call call, const char* caller);
    void work_as(unsigned worker);
    void serve(unsigned worker);
    void shut_down();

    static constexpr std::uint32_t open_bit = 1U << 31;

    const unsigned size_;
    void* task_ = nullptr;
    Call call_ = nullptr;
    int callers_processor_ = -1;
    bool bans_malloc_ = false; ///< the task is part of a pause
    os::FutexWord round_{0};   ///< the futex that helpers sleep on; bumped for each task
    os::FutexWord joined_{0};  ///< helpers inside the task, and open_bit while more may join
    std::atomic<bool> ending_{false};
    os::Placement placement_;
    std::list<os::Thread> helpers_;
};

} // namespace tenure::detail
