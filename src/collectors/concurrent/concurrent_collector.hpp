#pragma once

#include "collectors/concurrent/director.hpp"
#include "collectors/concurrent/healer.hpp"
#include "collectors/garbage_collector.hpp"
#include "os/placement.hpp"

namespace tenure::detail {

/// ZGC and C4: generational, and marking and compacting while the program runs.
///
/// A cycle of either generation has five phases:
///
/// 1. Mark start: flip the mark colour, copy the stacks, allocate in new regions from here on.
/// 2. Mark, and heal each word that the previous relocation left stale.
/// 3. Mark end: gather what the barriers have shaded; go back to 2 until there is nothing. Then
///    process the cells.
/// 4. Relocate start: choose the sparse regions, flip the remap colour, pin what the stacks hold.
/// 5. Relocate those regions, and sweep the others.
///
/// An old cycle shares phase 1 with a young one, whose marking finds the old objects that stacks,
/// Roots and young objects refer to. Young cycles then go on beside it.
///
/// ZGC does 1, 3 and 4 in pauses, and marks the word that a store overwrites. C4 does them in
/// handshakes, and marks what a load reads as well. That is enough because a thread which has not
/// flipped checks in before it uses a newer colour: invariant "no colour from the future".
///
/// Locks, in the order they are taken: the old cycle's, the young cycle's (which every pause and
/// handshake needs), the gate, the director's.
class ConcurrentCollector final : public GarbageCollector {
public:
    ConcurrentCollector(HeapCore& heap);
    ~ConcurrentCollector() override;

    Space& space_for(HeapThread& thread, RegionKind kind) override;
    Span take(Space& space, std::size_t least, std::size_t wanted) override;
    Object take_humongous(HeapThread& thread, std::size_t bytes) override;
    Address heal(HeapThread& thread, Slot slot, Word word) override;
    Address before_store(HeapThread& thread, Slot slot, Word word) override;
    Address read_cell(HeapThread& thread, Slot slot, Word word) override;
    void pace(std::size_t bytes) override;
    Outcome make_room(const Request& request) override;
    void inspect(const std::function<void()>& action) override;
    [[nodiscard]] Address current_address(Word word) const override;

private:
    struct Cycle {
        std::uint64_t id = 0;
        std::string_view name;
        std::string_view cause;
        Recorder::Mark start;
        bool major = false;
        bool thorough = false; ///< the program is out of memory: compact all that has any garbage
        bool promote_all = false;
    };

    // cycles.cpp. The caller holds the lock of the generation in the name, or of both.
    Cycle begin_cycle(bool major, std::string_view cause);
    void end_cycle(const Cycle& cycle);
    void run_minor(std::string_view cause);
    void run_complete_major(std::string_view cause, bool thorough); ///< takes the young lock
    void run_young(const Cycle& cycle);
    void run_old(const Cycle& cycle); ///< takes the young lock for its handshakes
    void publish_cycle(Event::Kind kind, const Cycle& cycle);
    /// Reports `work` as a concurrent phase.
    void phase(const Cycle& cycle, const Generation& generation, std::string_view name,
               const std::function<void()>& work);
    void synchronise(const Cycle& cycle, const Generation& generation, std::string_view pause_name,
                     Checkpoint& checkpoint, Word flipped_pairs);
    /// The same with a checkpoint that reports stacks. It adds those of sleeping fibers afterwards.
    void gather_stacks(const Cycle& cycle, const Generation& generation,
                       std::string_view pause_name, Checkpoint& checkpoint, Word flipped_pairs);
    void verify_between_cycles(bool flag, const char* when);
    void inspect_locked(const std::function<void()>& action);

    // marking.cpp
    void start_marking(const Cycle& cycle);
    void mark_young(const Cycle& cycle);
    void scan_remembered(Word watched);
    std::size_t mark_old(const Cycle& cycle);
    bool try_end_marking(const Cycle& cycle, Generation& generation);

    // weak_cells.cpp
    Address heal_cell(Slot slot, Word word, Epochs epochs, CopyBuffers& copies);
    WeakTracer weak_tracer(Generation& generation);
    void conclude_cells(Generation& generation, const WeakTracer& tracer,
                        const std::function<void()>& find_destructors);

    // relocation.cpp
    void select_young(const Cycle& cycle);
    void select_old(const Cycle& cycle);
    [[nodiscard]] bool is_sparse(const Cycle& cycle, std::size_t live_bytes) const;
    void start_relocation(const Cycle& cycle, Generation& generation);
    void relocate_young();
    void relocate_old();
    void remember_young_slots(Object promoted);

    // scheduling.cpp
    void direct();
    void serve_old_cycles();
    void start_scheduled_cycle(std::string_view cause, bool major);
    void hand_to_old_thread(std::function<void()> task);
    void place_threads();
    void uncommit_unused(Instant now);
    void after_taking();
    void note_freed();
    [[nodiscard]] bool has_room(const Request& request);
    [[nodiscard]] bool collect_for(const Request& request);
    [[nodiscard]] Director::Reading reading() const;
    void shut_down();

    void run_collection(Scope scope, std::string_view cause) override;
    void hold_collections(ForkPlan& plan) override;
    CardTable& cards_for(const HeapThread& thread) override;
    Space& current_eden() { return edens_[epochs_.load().parity(colour::young_mark)]; }
    Space& current_fixed() { return fixed_[epochs_.load().parity(colour::old_mark)]; }

    const bool pauseless_;
    const std::size_t reserve_bytes_;

    // During a flip, threads that have not yet checked in still use the other one of each pair.
    std::array<Space, 2> edens_;
    std::array<Space, 2> fixed_;
    std::array<std::atomic<std::uint32_t>, 2> humongous_births_{};
    Space survivor_space_;
    Space old_space_;

    Generation young_;
    Generation old_;
    const Healer healer_{memory, young_, old_};
    std::atomic<Epochs> epochs_{Epochs{}};
    std::atomic<bool> old_cycle_runs_{false};

    /// Keeps the scan of the card table apart from the moving and freeing of old objects.
    TurnLock gate_;

    // Guarded by the young lock.
    StackWords stacks_;
    ObjectList pinned_;
    os::Placement placement_;
    bool places_threads_ = true; ///< until they are about to end

    std::mutex director_lock_;
    Director director_;
    std::atomic<std::size_t> trigger_bytes_;
    std::atomic<bool> young_cycle_runs_{false};
    std::atomic<bool> young_wanted_{false};
    std::atomic<std::uint64_t> young_cycles_begun_{0};
    std::atomic<std::uint64_t> young_cycles_ended_{0};
    std::atomic<Instant> last_major_{Clock::now()};
    std::atomic<std::size_t> peak_taken_{0};
    Instant peak_since_ = Clock::now();

    os::FutexWord director_signal_{0};
    os::FutexWord freed_signal_{0};
    std::atomic<unsigned> waiting_for_memory_{0};
    /// Kept free for a humongous request while its thread collects, or small ones would starve it.
    std::atomic<std::size_t> claimed_bytes_{0};
    os::FutexWord old_signal_{0};
    std::atomic<bool> old_handed_over_{false};
    std::function<void()> old_task_;
    std::atomic<bool> ending_{false};
    std::atomic<bool> old_thread_ending_{false};
    os::Thread old_thread_{"tenure-old", [this] { serve_old_cycles(); }};
    os::Thread director_thread_{"tenure-young", [this] { direct(); }};
};

} // namespace tenure::detail
