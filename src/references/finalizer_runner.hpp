#pragma once

#include "references/finalizer_queue.hpp"
#include "references/member_storage.hpp"
#include "threads/threads.hpp"
#include "threads/turn_lock.hpp"

#include <thread>

namespace tenure::detail {

/// What a cell of the kind `finalizer` owns.
class FinalizerAction {
public:
    static FinalizerAction* of(const Cell& cell) { return pointer_to<FinalizerAction>(cell.extra); }

    virtual void run(Cell& cell) noexcept = 0;
    virtual ~FinalizerAction() = default;
};

/// Runs the queue's tasks, on the finalizer thread or on a thread that asks, one at a time.
class FinalizerRunner {
public:
    FinalizerRunner(FinalizerQueue& queue, Threads& threads) : queue_{queue}, threads_{threads} {}

    // The caller of these three is not a running mutator.

    /// Throws std::system_error.
    void start_thread() { thread_.start(); }

    /// Lets the queue run empty first.
    void stop_thread();

    /// Runs tasks on the calling thread until there are none.
    void run_here() { run_batches(false); }

    [[nodiscard]] bool has_thread() const { return thread_.is_running(); }

    /// Whether the calling thread is inside a finalizer or destructor.
    [[nodiscard]] bool is_caller() const { return runner_.load() == std::this_thread::get_id(); }

    void prepare_fork(ForkPlan& plan);

private:
    void run_batches(bool is_finalizer_thread);
    FinalizerBatch* next_batch(bool waits);
    void run_batch(FinalizerBatch& batch);

    // The only functions that hold the address of a task's object. None is inlined, so that the
    // frames and registers of the loops above keep nothing alive, and each task starts on zeroed
    // stack and scratch registers, so that it does not inherit the words of the one before.
    void survey(FinalizerBatch& batch);
    static void run_finalizer(FinalizerRunner* self, FinalizerTask* task);
    static void run_destructor(FinalizerRunner* self, FinalizerTask* task);
    void postpone(FinalizerTask& task);

    FinalizerQueue& queue_;
    Threads& threads_;
    TurnLock turn_; ///< held for a batch
    std::atomic<std::thread::id> runner_;
    MemberStorage members_;
    os::Thread thread_{"tenure-final", [this] { run_batches(true); }};
};

} // namespace tenure::detail
