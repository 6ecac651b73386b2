#pragma once

#include "heap/biased_types.hpp"
#include "heap/collector_policy.hpp"
#include "heap/fork_revival.hpp"
#include "heap/heap_thread.hpp"
#include "heap/phase_hook.hpp"
#include "heap/recorder.hpp"
#include "heap/sightings.hpp"
#include "os/reserve.hpp"
#include "os/work_probe.hpp"
#include "references/type_unloader.hpp"
#include "references/weak_processor.hpp"
#include "roots/captures.hpp"
#include "roots/native_roots.hpp"
#include "spaces/pager.hpp"
#include "threads/threads.hpp"

#include <shared_mutex>

namespace tenure::detail {

/// The parts that every heap has, whatever collects it. It decides nothing: its CollectorPolicy
/// does.
class HeapCore {
public:
    using PolicyFactory = std::unique_ptr<CollectorPolicy> (*)(HeapCore&);

    /// `make_thread` returns HeapThreads of this core. Throws std::system_error.
    HeapCore(const Config& settings, Recorder::Sink sink, Threads::Factory make_thread,
             PolicyFactory make_policy);
    HeapCore(const HeapCore&) = delete;
    HeapCore& operator=(const HeapCore&) = delete;

    [[nodiscard]] CollectorPolicy& policy() const { return *policy_; }
    [[nodiscard]] Allocator& allocator() const { return allocator_; }
    [[nodiscard]] Barriers& barriers() const { return barriers_; }

    /// The caller is not a running mutator of this heap.
    void collect(Scope scope, Cause cause) {
        revival.run_if_due();
        const ProbedCollecting collecting;
        policy_->collect(scope, cause);
    }

    /// For a fork, once collections are kept out and the threads are frozen.
    void prepare_fork(ForkPlan& plan);

    template <class Visit>
    void for_each_thread(Visit visit) {
        threads.for_each([&](Mutator& mutator) { visit(HeapThread::of(mutator)); });
    }

    WeakProcessor::Parts weak_parts() { return {config, memory, cells, finalizers, outboxes}; }

    const Config config;
    /// Early, since enabling biases is quick only while the process has one thread.
    const std::unique_ptr<BiasedTypes> biased_types = BiasedTypes::make(config);
    const os::Reserve reserve_for_lists;
    ForkRevival revival;
    HeapMemory memory;
    CellTable cells;
    const RootTable::Owner roots = RootTable::make();
    PendingCaptures captures;
    Sightings sightings;
    NativeRoots native_roots{memory.regions};
    const Threads::Owner own_threads; ///< it outlives the heap while a pool's threads are attached
    Threads& threads = *own_threads;
    TypeUnloader types{config.class_unloading};
    /// Held shared by whoever reads the names of types after a pause. No type is unloaded
    /// meanwhile.
    std::shared_mutex type_names_lock;
    Recorder recorder;
    Finalizers finalizers{config, memory, cells, threads};
    CellOutboxes outboxes;
    /// Not 0 while a concurrent cycle traces for finalization: an interned object that it has
    /// marked may not be scanned yet. A handshake comes between the increase and the trace.
    std::atomic<unsigned> traces_of_the_dead{0};
    PhaseHook phase_hook;

private:
    Pager pager_;

    // Last, since a policy and its threads use all of the above.
    const std::unique_ptr<CollectorPolicy> policy_;
    Allocator& allocator_ = policy_->allocator();
    Barriers& barriers_ = policy_->barriers();
};

} // namespace tenure::detail
