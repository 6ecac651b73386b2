// Finalization, as the rest of the library sees it.
//
// When an old marking ends, the DestructorSearch lists the dead objects that owe a destructor, and
// the collector marks them again with all that they refer to, so a destructor finds its Refs whole.
// They then go to the FinalizerQueue, as do the cells of registered finalizers, and are roots until
// the FinalizerRunner is done with them. The next old collection frees them. BackPressure keeps the
// program from outrunning the runner.
#pragma once

#include "config/config.hpp"
#include "references/back_pressure.hpp"
#include "references/destructor_search.hpp"
#include "references/finalizer_runner.hpp"

namespace tenure::detail {

class Finalizers {
public:
    Finalizers(const Config& config, HeapMemory& memory, CellTable& cells, Threads& threads);
    ~Finalizers();
    Finalizers(const Finalizers&) = delete;
    Finalizers& operator=(const Finalizers&) = delete;

    /// For a running mutator that is about to make something to finalize. It may wait briefly.
    /// Throws std::system_error.
    void admit_one();

    /// Whether the heap has ever had something to finalize.
    [[nodiscard]] bool is_started() const { return started_; }

    /// Whether the calling thread is inside a finalizer or destructor.
    [[nodiscard]] bool is_runner() const { return runner_.is_caller(); }

    // For collectors.

    /// Calls `visit(Object)` for the objects whose destructors have yet to return. They are roots.
    template <class Visit>
    void for_each_due(Visit&& visit) {
        queue_.for_each_object(visit);
    }

    /// See DestructorSearch::find_dead().
    std::size_t discover(WorkerPool& workers, const DestructorSearch::RegionFilter& wanted,
                         const DestructorSearch::Offer& offer) {
        return started_ ? search_.find_dead(workers, wanted, offer) : 0;
    }

    /// Lets the destructors of what was discovered run. Call it once those objects, and all that
    /// they reach, are marked.
    void release() { search_.move_to(queue_); }

    /// Takes a range of FinalizerBatches of cells.
    template <class Batches>
    void add(Batches& found) {
        queue_.add(found);
    }

    // Waiting for all that is queued so far. The caller is not a running mutator.

    /// Waits without a limit. With no finalizer thread, the caller runs the tasks.
    void drain();

    /// For when memory has run out. It gives up once a single task takes a second, since that may
    /// need a lock that the caller holds.
    void catch_up();

    /// For when memory remains. It waits no longer than BackPressure::longest_wait.
    void wait_briefly();

    /// How many tasks have ever been queued, and how many of the first ones have run.
    [[nodiscard]] std::uint64_t queued_count() const { return queue_.queued(); }
    [[nodiscard]] std::uint64_t finished_count() const { return queue_.finished(); }

    // The heap's end.

    /// No registered finalizer is queued from here on.
    void close() { closed_ = true; }
    [[nodiscard]] bool is_closed() const { return closed_; }

    /// With the threads stopped: discovers the live objects too. Returns whether there was any.
    bool discover_all() { return search_.find_all(); }

    /// Lets the queue run empty, and ends the thread.
    void shut_down() { runner_.stop_thread(); }

    void prepare_fork(ForkPlan& plan);

private:
    /// Whether another thread is there to be waited for.
    [[nodiscard]] bool may_wait() const { return runner_.has_thread() && !runner_.is_caller(); }

    CellTable& cells_;
    const bool uses_thread_;
    std::atomic<bool> started_{false};
    std::atomic<bool> closed_{false};
    DestructorSearch search_;
    FinalizerQueue queue_;
    BackPressure pressure_;
    FinalizerRunner runner_;
};

} // namespace tenure::detail
