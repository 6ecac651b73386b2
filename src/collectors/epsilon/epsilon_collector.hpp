// Epsilon allocates and never collects, as HotSpot's does (JEP 318). It is the baseline that shows
// what a collector costs, and suits a program that ends before its heap does.
//
// Threads cut their TLABs from eden, and immovable and humongous objects take regions of their own,
// all until -Xmx is used up. There are no phases and no collector threads. Threads are stopped only
// for tools, for the destructors at the heap's end, and before an allocation fails.
//
// It is right because no object is freed or moved: every reference stays valid, so no root need be
// found and no weak reference cleared. One invariant remains, which the verifier checks for every
// collector: a slot of an old object is armed or in the card table. The card barriers keep it.
// Nothing drains that table or arms a slot again, so each slot takes the slow path at most once.
#pragma once

#include "collectors/generational/card_barriers.hpp"
#include "heap/heap_core.hpp"
#include "threads/turn_lock.hpp"

namespace tenure::detail {

class EpsilonCollector final : public CollectorPolicy, Allocator {
public:
    explicit EpsilonCollector(HeapCore& core) : core_{core} {}

    Allocator& allocator() override { return *this; }
    Barriers& barriers() override { return barriers_; }
    Outcome make_room(const Request& request) override;
    void collect(Scope /*scope*/, Cause /*cause*/) override {}
    void inspect(const Callback<void()>& action) override;
    void hold_collections(ForkPlan& plan) override { plan.hold(pause_lock_); }

private:
    Space& space_for(HeapThread& /*thread*/, RegionKind kind) override { return space_of(kind); }
    Span take(Space& space, std::size_t least, std::size_t wanted) override {
        return space.take(least, wanted);
    }
    Object take_humongous(HeapThread& thread, std::size_t bytes) override;
    [[nodiscard]] std::size_t eden_bytes() const override { return core_.config.max_heap_bytes; }

    Space& space_of(RegionKind kind) { return kind == RegionKind::eden ? eden_ : fixed_; }
    [[nodiscard]] bool has_room(const Request& request);

    HeapCore& core_;
    Space eden_{core_.memory, RegionKind::eden};
    Space fixed_{core_.memory, RegionKind::fixed};
    CardBarriers barriers_{core_.memory};
    TurnLock pause_lock_;
};

} // namespace tenure::detail
