// ZGC and C4: generational collectors that mark and compact while the program runs.
//
// Both descend from Click, Tene and Wolf, "The Pauseless GC Algorithm" (VEE 2005). Tene, Iyengar
// and Wolf made it generational in "C4: The Continuously Concurrent Compacting Collector" (ISMM
// 2011), and Yang and Wrigstad describe ZGC in "Deep Dive into ZGC" (TOPLAS 2022). Each reference
// in the heap carries a colour that says in which epoch it was last known to be right. The
// collector starts a phase by flipping a colour, which makes every reference stale at once. A
// barrier that meets a stale reference does the collector's work for that one object, and writes
// back a good reference. This is called self-healing: each slot takes the slow path at most once
// for each flip.
//
// A cycle of either generation has five phases:
//
// 1. Mark start: flip the mark colour, copy the stacks, and allocate in new regions from here on.
// 2. Mark, and heal each reference that the previous relocation left stale.
// 3. Mark end: gather what the barriers have shaded, and go back to 2 until there is nothing. Then
//    process the cells.
// 4. Relocate start: choose the sparse regions, flip the remap colour, and pin what the stacks
//    hold.
// 5. Relocate those regions, and sweep the others. The forwarding tables are outside the regions,
//    so a region can be reused at once, while stale references to it remain.
//
// An old cycle shares phase 1 with a young one, whose marking finds the old objects that stacks,
// Roots and young objects refer to. Young cycles then go on beside it. Stores put the slots of old
// objects into a card table, which is the young generation's remembered set.
//
// ZGC does 1, 3 and 4 in pauses. Its marking is SATB: a store shades the target that it overwrites,
// so whatever was reachable at 1 gets marked. C4 does them in handshakes, so for a while some
// threads have flipped and others have not, and there is no single snapshot. There a load shades
// its target too, so a thread that has flipped holds only objects that will be marked.
//
// Why it is right:
//
// - "Good word": a reference with no stale colour holds its target's current address, and a running
//   marking will not end without that target. Every load of a stale one goes through the Healer.
// - "Born black": regions taken after 1 count as alive, so the marker never meets an unfinished
//   TLAB.
// - "No colour from the future": a thread that has not flipped finds a newer colour stale, and
//   checks in before it uses that word. So it cannot hide a pointer in an object that is born
//   black, and one round of checkpoints can start C4's marking.
// - "One copy": nothing is copied until every stack's objects are pinned, and a thread gets an
//   address only once a forwarding table has settled it. So nobody writes to an object that may
//   still be copied.
//
// tests/model checks C4's protocol with Spin.
#pragma once

#include "collectors/concurrent/coloured_barriers.hpp"
#include "collectors/concurrent/concurrent_allocator.hpp"
#include "collectors/concurrent/scheduler.hpp"
#include "os/callback.hpp"

namespace tenure::detail {

/// Puts the parts of ZGC or C4 together, and hands each request to one of them.
class ConcurrentCollector final : public CollectorPolicy {
public:
    ConcurrentCollector(HeapCore& core, PhaseChanges::Style style);

    Allocator& allocator() override { return allocator_; }
    Barriers& barriers() override { return barriers_; }
    Outcome make_room(const Request& request) override { return allocator_.stall(request); }
    void collect(Scope scope, Cause cause) override;
    void inspect(const Callback<void()>& action) override;
    void hold_collections(ForkPlan& plan) override;
    [[nodiscard]] Address current_address(ColouredWord word) const override;

private:
    ColouredHeap heap_;
    PhaseChanges changes_;
    WeakCells cells_{heap_};
    ColouredBarriers barriers_{heap_, cells_};
    MemoryWaits waits_;
    CycleDemand demand_;
    Cycles cycles_{{heap_, changes_, cells_, demand_, waits_, *this},
                   [this] { scheduler_.place_threads(); }};
    ConcurrentAllocator allocator_{heap_, cycles_, demand_, waits_};
    Scheduler scheduler_{heap_, cycles_, demand_, waits_}; ///< last, since its threads use the rest
};

} // namespace tenure::detail
