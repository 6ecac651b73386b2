// Finalization, as the rest of the library sees it.
//
// When a marking ends, a search lists the dead objects that owe a destructor, and the collector
// marks them again with all that they refer to, so a destructor finds its Refs whole. They then go
// to the FinalizerQueue, as do the cells of registered finalizers, and are roots until the
// FinalizerRunner is done with them. The next collection of their generation frees them.
// BackPressure keeps the program from outrunning the runner.
#pragma once

#include "config/config.hpp"
#include "references/back_pressure.hpp"
#include "references/destructor_search.hpp"
#include "references/finalizer_runner.hpp"
#include "references/young_destructor_search.hpp"

namespace tenure::detail {

class Finalizers {
public:
    Finalizers(const Config& config, HeapMemory& memory, CellTable& cells, Threads& threads);
    ~Finalizers();
    Finalizers(const Finalizers&) = delete;
    Finalizers& operator=(const Finalizers&) = delete;

    // For a running mutator that is about to make something to finalize.

    /// Throws std::system_error.
    void start();

    /// For `count` such things. It may wait briefly, and returns for how long it did.
    Duration admit(std::uint32_t count);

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

    /// The same for the young ones, once in each collection of the young generation.
    template <class Visit>
    void for_each_young_due(Visit&& visit) {
        Regions& regions = memory_.regions;
        std::size_t region = 0;
        std::size_t bytes = 0;
        // They count for half, so that they lead to promotion only if they wait for long.
        const auto tally = [&] { regions[region].doomed_bytes += std::exchange(bytes, 0) / 2; };
        queue_.for_each_young_object(
            [&](Object object) { return is_young(regions.kind_at(object.address())); },
            [&](Object object) {
                if (regions.index_of(object.address()) != region) {
                    tally();
                    region = regions.index_of(object.address());
                }
                bytes += object.size();
                visit(object);
            });
        tally();
    }

    /// For young collections. Call release_young() after it, as release() after discover().
    YoungDestructorSearch& young_search() { return young_search_; }
    void release_young();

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

    // An object that a young collection has queued is a root, so until its destructor has run, no
    // collection of the whole heap finds the dead old objects that it refers to.

    /// At the start of the marking of such a collection, which the program has asked for.
    void note_complete_collection() { missed_garbage_ = has_young_tasks(); }
    [[nodiscard]] bool has_young_tasks() const { return queue_.finished() < last_young_task_; }

    /// Whether the last of them may have missed garbage in that way. Asking forgets it.
    [[nodiscard]] bool take_missed_garbage() { return missed_garbage_.exchange(false); }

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

    HeapMemory& memory_;
    CellTable& cells_;
    const bool uses_thread_;
    std::atomic<bool> started_{false};
    std::atomic<bool> closed_{false};
    std::atomic<std::uint64_t> last_young_task_{0}; ///< as a count of queued tasks
    std::atomic<bool> missed_garbage_{false};
    DestructorSearch search_;
    YoungDestructorSearch young_search_;
    FinalizerQueue queue_;
    BackPressure pressure_;
    FinalizerRunner runner_;
};

} // namespace tenure::detail
