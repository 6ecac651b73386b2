#pragma once

#include "collectors/garbage_collector.hpp"
#include "collectors/generational/generation_sizes.hpp"
#include "heap/pause.hpp"
#include "threads/turn_lock.hpp"
#include "tracing/compactor.hpp"
#include "tracing/evacuator.hpp"

namespace tenure::detail {

/// The base of the collectors that move objects only in pauses, on the thread that needs the room.
///
/// Their loads need no barrier. Old objects' slots are armed, so the first store to one after a
/// pause dirties its card. It offers two pauses, from which a collector composes its policy:
///
/// - young: 1. pin what the stacks point to; 2. copy what the pins, Roots and cards reach;
///   3. free the regions.
/// - full: 1. mark; 2. process the cells and destructors; 3. slide.
class GenerationalCollector : public GarbageCollector {
public:
    GenerationalCollector(HeapCore& heap, const GenerationSizes::Policy& sizing);

    Space& space_for(HeapThread& thread, RegionKind kind) final;
    Span take(Space& space, std::size_t least, std::size_t wanted) override;
    Object take_humongous(HeapThread& thread, std::size_t bytes) override;
    Address heal(HeapThread& thread, Slot slot, Word word) final;
    Address before_store(HeapThread& thread, Slot slot, Word word) override;
    Outcome make_room(const Request& request) final;
    void inspect(const std::function<void()>& action) final;

protected:
    void run_collection(Scope scope, std::string_view cause) override;
    void hold_collections(ForkPlan& plan) override;

    // The caller of all these holds `lock_`, and of all but give_back_memory(), has prepared a
    // pause.

    /// The cheapest collection that may help; it falls back to a full one if it must.
    virtual void collect_for(Pause& pause, const Request& request, std::string_view cause) = 0;

    /// Sets the allowances until the next collection.
    virtual void plan_next() = 0;

    /// Lets a failed request for old memory succeed, now that the heap has been collected.
    virtual void admit(const Request& request) = 0;

    /// How much memory is worth keeping committed.
    [[nodiscard]] virtual std::size_t capacity() const = 0;

    virtual void on_pause() {}
    virtual void after_pause() {}
    virtual void before_full() {}
    virtual void after_full(std::size_t dying_bytes, bool requested);

    /// What a full collection is logged as, when nothing less makes room.
    [[nodiscard]] virtual std::string_view cause_of_full() const {
        return causes::allocation_failure;
    }

    /// The first thing to do in every pause.
    void prepare_pause();

    YoungSample evacuate(Pause& pause, const EvacuationPlan& plan);
    void compact(Pause& pause, std::string_view cause, bool thorough = false);
    void give_back_memory(bool requested);

    /// Sets the allowance until the next collection. Eden also ends where the free regions would no
    /// longer hold its survivors.
    void open_eden(std::size_t bytes, double survival_rate);

    /// Whether the free regions are likely to hold the survivors of a young collection.
    [[nodiscard]] bool survivors_fit() const;
    [[nodiscard]] std::size_t expected_survivors() const;

    /// How full eden is, from 0 to 1. Any thread may ask.
    [[nodiscard]] double eden_share() const;

    CardTable& cards_for(const HeapThread& thread) override;

    TurnLock lock_;
    WorkerPool workers_;
    WorkerPool alone_{1, ""};
    GenerationSizes sizes_;
    Space eden_{memory, RegionKind::eden};
    Space survivor_{memory, RegionKind::survivor};
    Space old_{memory, RegionKind::old, Space::min_hole_bytes, kib};
    Space fixed_{memory, RegionKind::fixed};
    Evacuator evacuator_;
    Marker marker_;
    WeakProcessor weak_;
    Compactor compactor_;
    StackWords stacks_;

    // Written under the lock.
    std::atomic<std::size_t> old_bytes_{0}; ///< grows with what is born old
    std::atomic<std::size_t> old_limit_{0}; ///< no more is born old without a collection
    std::atomic<std::size_t> eden_taken_{0};
    std::atomic<std::size_t> kept_from_eden_{0}; ///< free bytes, besides those for its survivors
    bool compacted_in_pause_ = false;
    std::uint32_t humongous_birth_ = 0; ///< written in pauses

private:
    /// Returns the size of the dead that owe a destructor.
    std::size_t mark_heap(bool clear_soft);
    void begin_collection();
    void end_collection();
    void remember_unfinished();
    [[nodiscard]] bool can_satisfy(const Request& request);
    [[nodiscard]] bool exceeds_overhead_limit();
    bool charge_old(std::size_t bytes);
    void refund_old(std::size_t bytes);

    WorkerPool& full_workers_;
    ObjectList pinned_;
    ObjectList unfinished_;

    std::atomic<std::size_t> young_survivors_{0};
    std::atomic<double> survival_rate_{0};
    Instant last_collection_end_ = Clock::now();
    Duration last_mutator_time_{};
    unsigned futile_collections_ = 0;
};

} // namespace tenure::detail
