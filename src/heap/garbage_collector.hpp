#pragma once

#include "heap/heap_thread.hpp"
#include "heap/phase.hpp"
#include "heap/recorder.hpp"
#include "os/placement.hpp"
#include "os/reserve.hpp"
#include "references/type_unloader.hpp"
#include "references/weak_processor.hpp"
#include "spaces/pager.hpp"
#include "threads/threads.hpp"
#include "tracing/verifier.hpp"

#include <shared_mutex>

namespace tenure::detail {

class HeapServices;

/// An allocation that has failed.
struct Request {
    RegionKind kind = RegionKind::eden; ///< eden, fixed or humongous
    std::size_t bytes = 0;
    std::uint64_t collections_before = 0; ///< the count just before the attempt
};

enum class Outcome { try_again, heap_full, overhead_limit };

enum class Scope { young, whole };

namespace causes {
inline constexpr std::string_view allocation_failure = "Allocation Failure";
inline constexpr std::string_view explicit_request = "System.gc()";
inline constexpr std::string_view stress = "GC Stress";
inline constexpr std::string_view external_memory = "External Memory";
inline constexpr std::string_view many_references = "Reference Allocation";
inline constexpr std::string_view metadata = "Metadata GC Threshold";
inline constexpr std::string_view last_metadata = "Metadata GC Clear Soft References";
inline constexpr std::string_view idle = "Idle";

/// Whether the program is unlikely to need its free memory soon.
inline bool gives_back_memory(std::string_view cause) {
    return cause == explicit_request || cause == idle;
}
} // namespace causes

/// The parts that every heap has, and what a collector adds to them: policy and barriers.
class GarbageCollector : public VerifyRules {
public:
    GarbageCollector(const Config& settings, Recorder::Sink sink);
    virtual ~GarbageCollector() = default;
    GarbageCollector(const GarbageCollector&) = delete;
    GarbageCollector& operator=(const GarbageCollector&) = delete;

    // Allocation. The caller is a running mutator with `busy` set, so these never wait.

    /// `kind` is eden or fixed.
    virtual Space& space_for(HeapThread& thread, RegionKind kind) = 0;
    virtual Span take(Space& space, std::size_t least, std::size_t wanted) = 0;
    virtual Object take_humongous(HeapThread& thread, std::size_t bytes) = 0;

    /// For a thread that has taken `refills` buffers since its last one was retired.
    [[nodiscard]] std::size_t buffer_bytes(std::size_t refills) const;

    // Barriers, under the same rule. `word` was read from `slot` and fails the thread's mask. Both
    // return the current address of its target.

    /// For a load, of a Ref or a Root. Leaves a word in the slot that passes.
    virtual Address heal(HeapThread& thread, Slot slot, Word word) = 0;
    virtual Address before_store(HeapThread& thread, Slot slot, Word word) = 0;

    /// For a word of a cell that is not null. Returns its target, which then stays alive, or 0 if a
    /// collection has found it dead and has yet to clear the word.
    virtual Address read_cell(HeapThread& /*thread*/, Slot /*slot*/, Word word) {
        return target_of(word);
    }

    /// Has the next young collection scan all of `object`, if it is old.
    void remember_slots(HeapThread& thread, Object object);

    /// May delay a running mutator, which is not busy, for the `bytes` that it has just taken.
    virtual void pace(std::size_t /*bytes*/) {}

    // The caller of these is not a running mutator of this heap.

    virtual Outcome make_room(const Request& request) = 0;
    void collect(Scope scope, std::string_view cause) {
        revive_after_fork();
        run_collection(scope, cause);
    }

    // For a fork, in this order. The caller holds `revival_lock`.
    void keep_collections_out(ForkPlan& plan);
    void freeze_threads(ForkPlan& plan);
    void prepare_fork(ForkPlan& plan);

    /// Has the child's next use of the heap run the steps that `plan` has gathered for it.
    void revive_later(ForkPlan& plan);

    /// Any thread may, if it is not busy. Throws std::system_error.
    void revive_after_fork() {
        if (awaits_revival_) [[unlikely]] {
            revive();
        }
    }

    /// For a heap that is ending, whose threads must not start in the middle of that.
    void settle_revival() noexcept;

    /// Ends any concurrent cycle that could free what the heap's end hands to the finalizers.
    virtual void stop_cycles() {}

    /// Called once a pause has ended and its events are published.
    virtual void after_pause() {}

    /// Calls `action` with all threads stopped and the heap walkable. It is not counted as a pause.
    virtual void inspect(const std::function<void()>& action) = 0;

    /// The threads are stopped and the heap is walkable.
    std::optional<Finding> find_fault();

    /// Ends the process if `flag` is set, or -Xcheck:refs, and the heap has a fault.
    void verify_if(bool flag, const char* when);

    /// For tests: `hook` is called at each Phase, and holds the cycle for as long as it blocks. The
    /// caller is not a running mutator.
    void set_phase_hook(std::function<void(Phase)> hook);

    template <class Visit>
    void for_each_thread(Visit visit) {
        threads.for_each([&](Mutator& mutator) { visit(HeapThread::of(mutator)); });
    }

    const Config config;
    const os::Reserve reserve_for_lists;
    std::mutex revival_lock;
    HeapMemory memory;
    const RootTable::Owner roots = RootTable::make();
    Threads threads;
    TypeUnloader types{config.class_unloading};
    /// Puts unloading off, for whoever reads the names of types after a pause.
    std::shared_mutex type_names_lock;
    Recorder recorder;
    Finalizers finalizers{memory, threads, config.use_finalizer_thread};
    CellOutboxes outboxes;
    /// Not 0 while a concurrent cycle traces for finalization: an interned object that it has
    /// marked may not be scanned yet. A handshake comes between the increase and the trace.
    std::atomic<unsigned> traces_of_the_dead{0};
    HeapServices* services = nullptr; ///< for the API, which finds its heap through the thread

protected:
    virtual void run_collection(Scope scope, std::string_view cause) = 0;

    /// Takes the locks that keep collections out, and plans for the collector's own threads.
    virtual void hold_collections(ForkPlan& plan) = 0;

    virtual CardTable& cards_for(const HeapThread& thread) = 0;

    void reach(Phase phase);

    /// Frees the types that a census has found unused, and reports them. Never in a pause.
    void unload_types();

    WeakProcessor::Parts weak_parts() { return {config, memory, finalizers, outboxes}; }

    /// Tells `placement` where the mutators have taken memory since the last call.
    void note_busy_processors(os::Placement& placement);

    /// Gives the system all free memory above -Xms, also that inside the holes of `spaces`.
    void release_free_memory(std::initializer_list<Space*> spaces);

    /// How much may be allocated between two young collections, roughly. It sizes the buffers.
    std::atomic<std::size_t> eden_bytes_{0};

private:
    void revive();

    std::atomic<bool> awaits_revival_{false};
    ForkPlan::Steps revival_;
    std::optional<Pager> pager_;
    std::mutex hook_lock_;
    std::shared_ptr<std::function<void(Phase)>> hook_;
};

} // namespace tenure::detail
