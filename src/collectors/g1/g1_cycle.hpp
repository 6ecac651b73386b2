#pragma once

#include "collectors/g1/g1_barriers.hpp"
#include "collectors/g1/mixed_regions.hpp"

namespace tenure::detail {

/// What G1 does on its cycle's thread: phases 2 to 7 of g1_collector.hpp, and card refinement.
class G1Cycle {
public:
    /// A remark pause traces for at most `remark_limit`.
    G1Cycle(GenerationalHeap& heap, OldCycles& cycles, G1Barriers& barriers, MixedRegions& mixed,
            Duration remark_limit)
        : heap_{heap}, cycles_{cycles}, thread_{cycles.thread}, marking_{cycles.marking},
          barriers_{barriers}, mixed_{mixed}, remark_limit_{remark_limit} {}

    /// Returns false if the cycle was cut short.
    bool run();

    /// Moves slots from the card table to the remembered sets, until a pause wants the lock.
    void refine();

private:
    bool mark();
    void remark(Pause& pause);
    void cleanup();

    GenerationalHeap& heap_;
    OldCycles& cycles_;
    CycleThread& thread_;
    OldMarking& marking_;
    G1Barriers& barriers_;
    MixedRegions& mixed_;
    const Duration remark_limit_;
};

} // namespace tenure::detail
