#pragma once

#include "collectors/generational/card_barriers.hpp"
#include "collectors/generational/pause_runner.hpp"
#include "collectors/parallel/pause_choice.hpp"
#include "os/callback.hpp"

namespace tenure::detail {

/// Parallel, and Serial, which is the same with one worker and fixed sizes. Nothing is concurrent.
///
/// 1. When eden is full, a young pause copies its survivors.
/// 2. When the old generation would pass its limit, or a young pause runs out of room, a full pause
///    compacts the heap.
/// 3. Adaptive sizing leaves the young pauses out while full ones alone cost less.
class ParallelCollector final : public CollectorPolicy, PausePolicy {
public:
    ParallelCollector(HeapCore& core, const GenerationalHeap::Setup& setup);

    Allocator& allocator() override { return heap_.generations; }
    Barriers& barriers() override { return barriers_; }
    Outcome make_room(const Request& request) override { return pauses_.make_room(request); }
    void collect(Scope scope, Cause cause) override { pauses_.collect(scope, cause); }
    void inspect(const Callback<void()>& action) override { pauses_.inspect(action); }
    void hold_collections(ForkPlan& plan) override { pauses_.hold_collections(plan); }

private:
    void collect_for(Pause& pause, const Request& request, Cause cause) override;
    void compact(Pause& pause, Cause cause, bool thorough) override;
    void admit(const Request& request) override;
    void on_stop() override { compacted_in_pause_ = false; }

    /// Returns false if some survivor found no room.
    bool scavenge(Pause& pause, Cause cause);
    void plan_next();
    [[nodiscard]] std::size_t room_without_copies() const;

    HeapCore& core_;
    GenerationalHeap heap_;
    CardBarriers barriers_{core_.memory};
    PauseRunner pauses_{heap_, *this};
    const bool may_skip_young_ = heap_.sizes.is_young_free() && !core_.config.max_gc_pause_millis;
    PauseChoice choice_;
    bool needs_full_ = false;
    bool skips_young_ = false;
    bool compacted_in_pause_ = false;
};

} // namespace tenure::detail
