#pragma once

#include "references/finalizer_queue.hpp"
#include "references/member_storage.hpp"
#include "threads/threads.hpp"
#include "threads/turn_lock.hpp"
#include "threads/worker_pool.hpp"

namespace tenure::detail {

/// What a cell of the kind `finalizer` owns.
class FinalizerAction {
public:
    static FinalizerAction* of(const Cell& cell) { return pointer_to<FinalizerAction>(cell.extra); }

    virtual void run(Cell& cell) noexcept = 0;
    virtual ~FinalizerAction() = default;
};

/// Runs the queue's tasks, on the finalizer thread or on a thread that asks. They run one at a
/// time, unless -XX:FinalizerThreads gives that thread helpers for the destructors.
class FinalizerRunner {
public:
    FinalizerRunner(FinalizerQueue& queue, Threads& threads, unsigned thread_count)
        : queue_{queue}, threads_{threads}, crew_{thread_count, "tenure-final"} {}

    // The caller of these three is not a running mutator.

    /// Throws std::system_error.
    void start_thread() { thread_.start(); }

    /// Lets the queue run empty first.
    void stop_thread();

    /// Runs tasks on the calling thread until there are none.
    void run_here() { run_batches(false); }

    [[nodiscard]] bool has_thread() const { return thread_.is_running(); }

    /// Whether the calling thread is inside a finalizer or destructor.
    [[nodiscard]] bool is_caller() const { return Turn::is_open_for(this); }

    void prepare_fork(ForkPlan& plan);

private:
    /// The scope in which a thread runs tasks. One heap's destructor may run another heap's.
    class Turn {
    public:
        explicit Turn(const FinalizerRunner* runner)
            : runner_{runner}, outer_{std::exchange(innermost, this)} {}
        ~Turn() { innermost = outer_; }
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;

        static bool is_open_for(const FinalizerRunner* runner);

    private:
        static constinit inline thread_local const Turn* innermost
            __attribute__((tls_model("initial-exec"))) = nullptr;

        const FinalizerRunner* runner_;
        const Turn* outer_;
    };

    void run_batches(bool is_finalizer_thread);
    FinalizerBatch* next_batch(bool waits);
    void run_batch(FinalizerBatch& batch);
    void share_destructors(std::span<FinalizerTask> tasks);
    void run_destructors(std::span<FinalizerTask> tasks, std::atomic<std::size_t>& next);

    // The only functions that hold the address of a task's object. None is inlined, so that the
    // frames and registers of the loops above keep nothing alive, and each starts on zeroed stack
    // and scratch registers, so that it does not inherit the words of the one before.
    void survey(FinalizerBatch& batch);
    static void run_finalizer(FinalizerRunner* self, FinalizerTask* task);
    static void run_stretch(FinalizerRunner* self, FinalizerTask* first, FinalizerTask* end);

    FinalizerQueue& queue_;
    Threads& threads_;
    TurnLock turn_; ///< held for a batch
    MemberStorage members_;
    WorkerPool crew_;
    os::Thread thread_{"tenure-final", [this] { run_batches(true); }};
};

} // namespace tenure::detail
