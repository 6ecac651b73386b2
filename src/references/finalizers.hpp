#pragma once

#include "threads/threads.hpp"
#include "tracing/marker.hpp"

#include <condition_variable>

namespace tenure::detail {

/// What a cell of the kind `finalizer` owns.
class FinalizerAction {
public:
    static FinalizerAction* of(const Cell& cell) { return pointer_to<FinalizerAction>(cell.extra); }

    virtual void run(Cell& cell) noexcept = 0;
    virtual ~FinalizerAction() = default;
};

/// Runs the finalizers and destructors of dead objects, on a thread of its own or on demand.
///
/// A dead object with a destructor is queued and marked again, with all that it refers to, so the
/// destructor finds its Refs whole. It is a root until the destructor returns; the next collection
/// frees it. Such objects never move. The lock is taken only by threads that cannot be stopped.
class Finalizers {
public:
    Finalizers(HeapMemory& memory, Threads& threads, bool has_thread)
        : memory_{memory}, threads_{threads}, has_thread_{has_thread} {}
    ~Finalizers();
    Finalizers(const Finalizers&) = delete;
    Finalizers& operator=(const Finalizers&) = delete;

    /// For a running mutator that is about to make something to finalize. It waits if the queue is
    /// long, so that it cannot outrun the thread. Throws std::system_error.
    void admit_one();
    [[nodiscard]] bool is_started() const { return started_; }

    /// Whether the calling thread is inside a finalizer or destructor.
    [[nodiscard]] bool is_runner() const { return runner_.load() == std::this_thread::get_id(); }

    /// The heap is ending, and its destructors are about to run: no more finalizers are queued.
    void close() { closed_ = true; }
    [[nodiscard]] bool is_closed() const { return closed_; }

    /// Lets the queue run empty, and ends the thread.
    void shut_down();

    void prepare_fork(ForkPlan& plan);

    /// Calls `visit(Object)` for the objects whose destructors have yet to return.
    template <class Visit>
    void for_each_due(Visit&& visit) {
        const std::lock_guard lock{lock_};
        for (std::size_t i = next_; i < queue_.size(); ++i) {
            if (queue_[i].object) {
                visit(queue_[i].object);
            }
        }
    }

    void add_roots_to(Marker& marker) {
        for_each_due([&](Object object) { marker.add(object); });
    }

    /// Queues the unmarked objects that owe a destructor in the regions for which `wanted(index)`
    /// holds, and adds them to `marker`; with no marker, all that owe one. Returns their size.
    std::size_t discover(WorkerPool& workers, Marker* marker,
                         const std::function<bool(std::size_t)>& wanted);

    /// Lets the thread start on what discover() queued. Call it once that is marked.
    void release();

    /// Queues the finalizers of cells, and lets the thread start on them.
    void add(std::span<Cell* const> cells);

    /// Returns once all that is released so far has run: here, if no thread runs. The caller is
    /// suspended.
    void drain();

    /// Waits for the thread, if there is one, but gives up once a single object takes long: it may
    /// need a lock that the caller holds. The caller is suspended.
    void catch_up() { wait_for(released_, true); }

    /// How many objects have ever been queued, and how many of those are done.
    [[nodiscard]] std::uint64_t queued_count() const { return released_; }
    [[nodiscard]] std::uint64_t finished_count() const { return finished_; }

private:
    /// One of the two is set.
    struct Task {
        Object object;
        Cell* cell = nullptr;
    };

    void wait_for(std::uint64_t finished, bool impatient);
    void run_tasks(bool until_shut_down);
    void run(const Task& task);
    void forget_runner();

    HeapMemory& memory_;
    Threads& threads_;
    const bool has_thread_;
    std::atomic<bool> started_{false};

    std::mutex discovery_lock_;
    MappedVector<Task> discovered_;

    std::mutex lock_;
    std::condition_variable changed_;
    MappedVector<Task> queue_; ///< those from `next_` on are still owed
    std::size_t next_ = 0;
    std::atomic<std::uint64_t> released_{0};
    std::atomic<std::uint64_t> finished_{0}; ///< in whole batches
    std::atomic<std::uint64_t> begun_{0};
    std::atomic<std::uint64_t> quota_{0};          ///< what makers have waited for so far
    std::atomic<Instant> waits_resume_{Instant{}}; ///< some time after one of them has given up
    std::atomic<bool> closed_{false};
    bool ending_ = false;
    std::atomic<std::thread::id> runner_;
    std::atomic<Cell*> running_cell_{nullptr};
    os::Thread thread_{"tenure-final", [this] { run_tasks(true); }};
};

} // namespace tenure::detail
