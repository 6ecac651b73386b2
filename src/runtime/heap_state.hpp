#pragma once

#include "observe/attach_listener.hpp"
#include "observe/observer.hpp"
#include "observe/perf_sampler.hpp"
#include "runtime/heap_services.hpp"

#include <tenure/heap.hpp>
#include <thread>

namespace tenure::detail {

/// What is behind a Heap: its collector, and the observers of its events. It outlives the Heap
/// object while other threads are attached, and the last of its holders deletes it.
class HeapState {
public:
    /// The caller holds the lock of ForkableHeaps.
    HeapState(const Config& config, Heap& heap);

    static HeapCore& core_of(const Heap& heap) { return *heap.state_->core_; }
    /// Throws std::logic_error if it has none.
    static HeapProfiler& profiler_of(const Heap& heap);
    static HeapServices& services_of(const Heap& heap) { return *heap.state_->services_; }
    static const CollectionTally& tally_of(const Heap& heap) { return heap.state_->tally_; }

    void set_listener(std::function<void(const Event&)> listener);
    [[nodiscard]] bool is_in_own_listener() const {
        return listening_ == std::this_thread::get_id();
    }

    /// Open and close the socket of -XX:+StartAttachListener. Commands use the Heap object, which
    /// must be fully constructed between the two calls.
    void start_taking_commands();
    void stop_taking_commands();

    [[nodiscard]] HeapProfiler* profiler() const { return services_->profiler.get(); }

    // The rounds of a fork, each for all heaps. The caller is not a running mutator.

    /// Takes the locks whose holder may wait for a collection.
    void hold_tables(ForkPlan& plan);
    /// Waits for collections and listeners, which may need any thread of the program to go on.
    void come_to_rest(ForkPlan& plan);
    void freeze(ForkPlan& plan);
    /// Takes the locks that a thread may wait for while it cannot be stopped.
    void prepare_fork(ForkPlan& plan);

    HeapState* next_forkable = nullptr;

private:
    void publish(const HeapEvent& event);
    void start_sampling();
    void run_all_destructors();
    void settle_revival() noexcept;
    void end();

    Heap* heap_;          ///< null once commands have stopped
    const Config config_; ///< for the observers, which outlast the collector
    std::mutex events_lock_;
    std::vector<std::unique_ptr<Observer>> observers_;
    CollectionTally tally_{config_.moves_concurrently()};
    std::function<void(const Event&)> listener_;
    std::atomic<std::thread::id> listening_{}; ///< the thread that is calling it
    std::unique_ptr<HeapCore> core_;
    std::optional<HeapServices> services_;
    std::unique_ptr<PerfSampler> perf_sampler_;
    std::unique_ptr<AttachListener> attach_listener_;
};

} // namespace tenure::detail
