// CMS: young pauses copy, and the old generation is marked and swept in place while the program
// runs.
//
// The algorithm is the "mostly parallel" collection of Boehm, Demers and Shenker ("Mostly Parallel
// Garbage Collection", PLDI 1991), as Printezis and Detlefs fitted it to generations ("A
// Generational Mostly-concurrent Garbage Collector", ISMM 2000). The marker traces a heap that the
// program keeps changing. The store barrier records which slots of old objects were written, and
// the marker reads those again. This is called incremental update. A last pause reads what was
// written most recently.
//
// A young pause empties the card table, which the marker still needs. So during a marking each
// young pause first copies it to a second table, the mod-union table (`memory.noted`).
//
// The phases:
//
// 1. Initial mark, in the pause of a young collection: shade what the stacks and Roots hold.
// 2. Mark: trace the old generation. Young objects are never marked; they count as roots.
// 3. Preclean: trace from the written slots and from the survivors, to leave less for the remark.
// 4. Abortable preclean: go on doing so until eden is half full, so that the remark falls midway
//    between two young pauses.
// 5. Remark, in a pause: trace from the stacks, the Roots, the young generation and both tables.
// 6. Sweep: the dead become holes, into which later young pauses promote.
// 7. Reset: size the generations.
//
// Why it is right. The invariant "incremental update" says that a slot of an old object which was
// written after the marker read it, or which then pointed to a young object, is in one of the two
// tables. Take any path from a root to an old object at the remark. The remark reads the root and
// every young object. Each slot of a marked old object on the path either still holds what the
// marker read, or is in a table and is read again. So the whole path gets marked. An object that is
// promoted or born old during the marking starts unmarked, and is found by the same argument.
//
// Old objects never move in a cycle, so the holes may get too small. If the heap fills during a
// cycle (a concurrent mode failure), or a survivor finds no room (a promotion failure), a full
// pause compacts it.
#pragma once

#include "collectors/background/old_cycles.hpp"
#include "collectors/cms/cms_cycle.hpp"
#include "collectors/generational/card_barriers.hpp"
#include "os/callback.hpp"

namespace tenure::detail {

/// Decides what each pause of CMS does. CmsCycle has the concurrent phases.
class CmsCollector final : public CollectorPolicy, PausePolicy, CyclePolicy {
public:
    explicit CmsCollector(HeapCore& core);
    ~CmsCollector() override { cycles_.stop(); }

    Allocator& allocator() override { return heap_.generations; }
    Barriers& barriers() override { return barriers_; }
    Outcome make_room(const Request& request) override { return cycles_.make_room(request); }
    void collect(Scope scope, Cause cause) override { cycles_.collect(scope, cause); }
    void inspect(const Callback<void()>& action) override { pauses_.inspect(action); }
    void hold_collections(ForkPlan& plan) override { cycles_.hold_collections(plan); }
    void stop_cycles() override { cycles_.stop(); }
    [[nodiscard]] bool is_condemned(Object object) const override {
        return cycles_.marking.is_condemned(object);
    }

private:
    void collect_for(Pause& pause, const Request& request, Cause cause) override;
    void compact(Pause& pause, Cause cause, bool thorough) override;
    bool revive(Object object) override { return cycles_.marking.revive(object); }
    void admit(const Request& request) override { cycles_.budget.admit(request); }
    void on_stop() override { cycles_.refiner.abandon(heap_.workers); }

    bool run_cycle() override { return cycle_.run(); }
    void plan_next() override { cycles_.plan(); }

    /// A young collection. Returns false if it had to compact the heap.
    bool scavenge(Pause& pause, Cause cause);
    [[nodiscard]] Cause cause_of_full() const;

    GenerationalHeap heap_;
    CardBarriers barriers_{heap_.core.memory};
    PauseRunner pauses_{heap_, *this};
    OldCycles cycles_;
    CmsCycle cycle_{heap_, cycles_,
                    [this](Pause& pause) { return scavenge(pause, Cause::final_remark); }};
};

} // namespace tenure::detail
