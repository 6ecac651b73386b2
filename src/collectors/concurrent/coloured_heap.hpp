#pragma once

#include "collectors/concurrent/healer.hpp"
#include "heap/heap_core.hpp"

namespace tenure::detail {

/// The state that the parts of ZGC and C4 have in common.
///
/// Locks, in the order in which they are taken: the old generation's, the young generation's (which
/// every pause and handshake needs), `old_objects_lock`, the director's.
struct ColouredHeap {
    /// A smaller hole is not worth looking for in the middle of a barrier.
    static constexpr std::size_t least_old_hole = kib;

    explicit ColouredHeap(HeapCore& heap) : core{heap}, memory{heap.memory} {}

    Space& current_eden() { return edens[epochs.load().parity(colour::young_mark)]; }
    Space& current_nursery() { return nurseries[epochs.load().parity(colour::young_mark)]; }
    Space& current_fixed() { return fixed[epochs.load().parity(colour::old_mark)]; }

    /// After a marking of `generation`, before it frees memory. The caller has the young lock.
    void forget_dead_captures(const Generation& generation) {
        core.captures.drop_if([&](Address capture) {
            const std::size_t region = memory.regions.index_of(capture);
            const RegionKind kind = memory.regions.kind(region);
            return is_young(kind) == (&generation == &young) &&
                   generation.is_unmarked(is_walkable(kind)
                                              ? capture
                                              : memory.regions.humongous_object(region).address());
        });
    }

    HeapCore& core;
    HeapMemory& memory;

    // Each pair is indexed by the parity of a mark colour. During a flip, threads that have not yet
    // checked in still use the other one.
    std::array<Space, 2> edens{Space{memory, RegionKind::eden}, Space{memory, RegionKind::eden}};
    std::array<Space, 2> nurseries{
        Space{memory, RegionKind::nursery, Space::min_hole_bytes, least_nursery_hole},
        Space{memory, RegionKind::nursery, Space::min_hole_bytes, least_nursery_hole}};
    std::array<Space, 2> fixed{Space{memory, RegionKind::fixed}, Space{memory, RegionKind::fixed}};
    std::array<std::atomic<std::uint32_t>, 2> humongous_births{};

    Space survivor_space{memory, RegionKind::survivor};
    Space old_space{memory, RegionKind::old, least_old_hole};

    Generation young{core.weak_parts(), {survivor_space, old_space}, Event::Generation::young};
    Generation old{core.weak_parts(), {survivor_space, old_space}, Event::Generation::old};
    const Healer healer{memory, young, old};

    /// Of young cycles only, which are the ones that allocation waits for.
    Assists assists;

    /// The colours that every thread has adopted. They change under the young lock.
    std::atomic<Epochs> epochs{Epochs{}};

    /// Keeps a young cycle's scan of the card table apart from the moving and freeing of old
    /// objects.
    TurnLock old_objects_lock;
};

/// One minor or major collection.
struct Cycle {
    std::uint64_t id = 0;
    Activity activity = Activity::none;
    Cause cause = Cause::none;
    Recorder::Mark start;
    bool major = false;    ///< its young marking also begins an old one
    bool thorough = false; ///< the program is out of memory: compact all that has any garbage
    bool promote_all = false;
    bool promote_dense = false;    ///< dense regions of eden are promoted in their first cycle
    bool needs_fixed_room = false; ///< there is no memory for an object that never moves
};

/// Runs `work` and reports it as a concurrent phase.
template <class Work>
void run_phase(Recorder& recorder, const Cycle& cycle, const Generation& generation,
               Activity activity, Work&& work) {
    const Recorder::Mark start = recorder.mark();
    if (activity == Activity::young_generation || activity == Activity::old_generation) {
        recorder.report(Event::Kind::phase_start, cycle.id, activity, generation.kind, start);
    }
    work();
    recorder.report(Event::Kind::phase, cycle.id, activity, generation.kind, start);
}

} // namespace tenure::detail
