#pragma once

#include "collectors/g1/g1_policy.hpp"
#include "collectors/g1/pause_model.hpp"
#include "collectors/generational/generational_heap.hpp"
#include "tracing/old_marking.hpp"
#include "tracing/region_scan.hpp"

namespace tenure::detail {

/// The old regions that a marking has found worth evacuating, from their selection through the
/// rebuild of their remembered sets to the mixed pauses. The caller holds the pause lock.
class MixedRegions {
public:
    MixedRegions(GenerationalHeap& heap, const PauseModel& model)
        : heap_{heap}, memory_{heap.core.memory}, model_{model} {}

    /// In the cleanup pause: picks the sparse regions of a heap that has grown to `heap_bytes`.
    void select(const OldMarking& marking, std::size_t heap_bytes);

    /// Finds the slots that point into them. Returns false if it was interrupted.
    bool rebuild(WorkerPool& workers, const Interrupt& interrupt);

    /// Moves the regions for one pause to `chosen`, and returns the seconds that they should take.
    double take(const Regions::Usage& usage, double seconds_left,
                MappedVector<std::size_t>& chosen);

    void drop();

    [[nodiscard]] bool has_complete_sets() const { return sets_complete_; }
    [[nodiscard]] bool is_ready() const { return sets_complete_ && !candidates_.empty(); }

    /// The free memory that the next mixed pause needs for its copies.
    [[nodiscard]] std::size_t room_needed() const;

private:
    void price();

    GenerationalHeap& heap_;
    HeapMemory& memory_;
    const PauseModel& model_;
    MixedCandidates candidates_{heap_.core.config};
    RegionScan rebuilding_{memory_};
    bool sets_complete_ = false;
};

} // namespace tenure::detail
