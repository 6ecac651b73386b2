// G1: every pause evacuates as many regions as its goal allows, and a concurrent marking finds the
// old regions that are worth evacuating.
//
// The algorithm is that of Detlefs, Flood, Heller and Printezis, "Garbage-First Garbage Collection"
// (ISMM 2004). A region can be evacuated on its own if every slot that points into it is known. For
// young regions the card table knows them. An old region gets a remembered set only once a marking
// has shown it to be sparse. A model of the pause's cost (PauseModel) sizes eden, and picks how
// many such regions join each pause, those with the most garbage for their cost first.
//
// The marking is snapshot-at-the-beginning, or SATB (Yuasa, "Real-time garbage collection on
// general-purpose machines", 1990): it marks what was reachable when it began, whatever the program
// does meanwhile.
//
// The phases:
//
// 1. Concurrent start, in a young pause: arm every slot, and shade what the stacks and Roots hold.
// 2. Scan the root regions, which hold that pause's survivors. The next pause finishes the rest.
// 3. Mark.
// 4. Remark, in a pause: trace from what the barriers have shaded last, and process the cells.
// 5. Scrub: turn the dead into fillers, which also tells how much of each region lives.
// 6. Cleanup, in a pause: free the empty regions, and choose the sparse ones.
// 7. Rebuild their remembered sets, by walking the old generation.
// 8. Mixed pauses evacuate them, a few at a time, along with the young generation.
//
// Why the marking is right: the invariant "snapshot". A path that existed at 1 can be broken only
// by a store. Every slot was armed then, so the first store to it shades its old target, and the
// marker follows the rest of the path from there. Whatever the program can reach later was either
// reachable at 1, or read from a cell, which shades it, or made since. Regions taken after 1 count
// as alive.
//
// Why the remembered sets are complete. A slot that pointed into a chosen region at 6 and is not
// written again is found by 7. A later store to it is in the card table, from which refinement or
// the next pause moves it to the set. The evacuator adds the slots of the objects that it promotes.
//
// If a pause finds no room for a survivor, the object stays where it is, and a full pause compacts
// the heap and ends the cycle.
#pragma once

#include "collectors/g1/g1_allocator.hpp"
#include "collectors/g1/g1_cycle.hpp"
#include "collectors/g1/region_changes.hpp"
#include "os/callback.hpp"

namespace tenure::detail {

/// Decides what each pause of G1 does. G1Cycle has the concurrent phases.
class G1Collector final : public CollectorPolicy, PausePolicy, CyclePolicy {
public:
    explicit G1Collector(HeapCore& core);
    ~G1Collector() override { cycles_.stop(); }

    Allocator& allocator() override { return allocator_; }
    Barriers& barriers() override { return barriers_; }
    Outcome make_room(const Request& request) override { return cycles_.make_room(request); }
    void collect(Scope scope, Cause cause) override { cycles_.collect(scope, cause); }
    void inspect(const Callback<void()>& action) override { pauses_.inspect(action); }
    void hold_collections(ForkPlan& plan) override { cycles_.hold_collections(plan); }
    void stop_cycles() override { cycles_.stop(); }
    [[nodiscard]] bool is_condemned(Object object) const override {
        return cycles_.marking.is_condemned(object);
    }
    [[nodiscard]] bool has_complete_set(std::size_t region) const override;

private:
    void collect_for(Pause& pause, const Request& request, Cause cause) override;
    void compact(Pause& pause, Cause cause, bool thorough) override;
    bool revive(Object object) override { return cycles_.marking.revive(object); }
    void admit(const Request& request) override { cycles_.budget.admit(request); }
    void on_stop() override;
    void on_resume() override;

    bool run_cycle() override { return cycle_.run(); }
    void refine() override { cycle_.refine(); }
    void plan_next() override;
    void drop_cycle() override;

    void begin_marking();
    void limit_young();

    HeapCore& core_;
    /// The time that pauses are planned to take: half of the pause goal. The rest is a margin for
    /// what PauseModel cannot predict.
    const double aim_seconds_;
    GenerationalHeap heap_;
    G1Allocator allocator_{heap_};
    PauseRunner pauses_{heap_, *this};
    OldCycles cycles_;
    G1Barriers barriers_{heap_, cycles_};
    PauseModel model_;
    MixedRegions mixed_{heap_, model_};
    G1Cycle cycle_{heap_, cycles_, barriers_, mixed_, from_seconds(aim_seconds_)};

    MappedVector<std::size_t> old_regions_; ///< those of the current pause
    std::size_t survivor_bytes_ = 0;
    std::optional<RegionChanges> region_changes_;
};

} // namespace tenure::detail
