#pragma once

#include "collectors/background/old_cycles.hpp"
#include "os/callback.hpp"

namespace tenure::detail {

/// Phases 2 to 7 of a CMS cycle, which cms_collector.hpp describes.
class CmsCycle {
public:
    /// A young collection inside the remark pause. Returns false if it had to compact the heap.
    using Scavenge = Callback<bool(Pause&)>;

    CmsCycle(GenerationalHeap& heap, OldCycles& cycles, Scavenge scavenge)
        : heap_{heap}, memory_{heap.core.memory}, cycles_{cycles}, thread_{cycles.thread},
          marking_{cycles.marking}, scavenge_{scavenge} {}

    /// On the cycle's thread. Returns false if the cycle was cut short.
    bool run();

    /// In a pause: adds the card table to the mod-union table.
    void save_cards();

private:
    bool mark();
    bool preclean();
    bool preclean_until_midway();
    bool trace_from_saved_slots();
    bool shade_saved_slots(WorkerPool& workers, const Interrupt& interrupt);
    void remark(Pause& pause);

    GenerationalHeap& heap_;
    HeapMemory& memory_;
    OldCycles& cycles_;
    CycleThread& thread_;
    OldMarking& marking_;
    const Scavenge scavenge_;
};

} // namespace tenure::detail
