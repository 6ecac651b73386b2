#pragma once

#include "references/weak_processor.hpp"
#include "roots/conservative.hpp"
#include "roots/root_table.hpp"
#include "tracing/marker.hpp"
#include "tracing/region_scan.hpp"

namespace tenure::detail {

/// Marks the old generation and sweeps it in place, between young pauses. Young objects are never
/// marked: they count as roots.
///
/// The caller excludes pauses during each call, or is in one. A function that takes an Interrupt
/// returns whether its work is complete, and does nothing more once it is.
class OldMarking {
public:
    /// Where swept gaps go. They stay unused if the space is null.
    struct Spaces {
        Space* old;
        Space* fixed;
    };

    OldMarking(const WeakProcessor::Parts& parts, RootTable& roots, Marker& marker, Spaces spaces);

    /// In a pause: starts a marking. A region that is born in the new epoch() is neither marked nor
    /// swept: all of it counts as alive.
    void begin();
    [[nodiscard]] std::uint32_t epoch() const { return epoch_; }
    [[nodiscard]] bool is_idle() const { return stage_ == Stage::idle; }

    /// The answer changes only in pauses, so a barrier may rely on it.
    [[nodiscard]] bool is_marking() const { return stage_ == Stage::marking; }

    /// The word's target if it is yet to be marked, or else 0.
    [[nodiscard]] TENURE_INLINE Address unmarked_target(ColouredWord word) const {
        const Address target = subject_in(word);
        return target != 0 && !memory_.marks.is_marked(target) ? target : 0;
    }

    /// Calls `task(shade)` on each worker, where `shade(Slot)` has that slot's target traced.
    template <class Task>
    void shade_in_parallel(WorkerPool& workers, Task&& task) {
        marker_.gather(workers, [&](Marker::Finds& found) {
            task([&](Slot slot) {
                if (const Address target = unmarked_target(load_slot(slot))) {
                    found.push_back(target);
                }
            });
        });
    }

    // In a pause.
    void shade_roots(const StackWords& stacks, WorkerPool& workers);
    void shade_from_young(WorkerPool& workers, bool with_survivors);
    void list_survivors();

    /// The listed regions must be scanned, or listed anew, by the time that they are evacuated.
    bool scan_survivors(WorkerPool& workers, const Interrupt& interrupt);
    bool trace(WorkerPool& workers, const Interrupt& interrupt);

    /// Shades what cells keep alive, now or as the trace finds their owners.
    void shade_cells(WeakProcessor& weak);

    /// In a pause, after shade_cells() and with nothing left to trace: decides the cells, and
    /// queues the dead for finalization. Nobody may allocate in the regions that predate the epoch
    /// from here on, until their gaps are offered again.
    void end_marking(WeakProcessor& weak, WorkerPool& workers);
    [[nodiscard]] std::size_t dying_bytes() const { return dying_bytes_; }

    /// Frees the unmarked objects. With `spare_empty`, regions in which nothing lives are left for
    /// conclude() to free.
    bool sweep(WorkerPool& workers, const Interrupt& interrupt, bool spare_empty = false);

    /// In a pause: forgets a marking that has not ended, or else completes the rest.
    void conclude(WorkerPool& workers);

    /// As PausePolicy::revive().
    bool revive(Object object);

    /// Whether the object is dead and not yet swept, so that its references may dangle.
    [[nodiscard]] bool is_condemned(Object object) const;

    [[nodiscard]] bool predates(std::size_t region) const {
        return is_old(memory_.regions.kind(region)) && memory_.regions[region].birth < epoch_;
    }

private:
    enum class Stage { idle, marking, sweeping };

    [[nodiscard]] TENURE_INLINE Address subject_in(ColouredWord word) const {
        const Address target = word.good_target();
        return target != 0 && predates(memory_.regions.index_of(target)) ? target : 0;
    }

    [[nodiscard]] WeakTracer weak_tracer();
    void sweep_one(std::size_t region, bool spare_empty);

    HeapMemory& memory_;
    RootTable& roots_;
    Finalizers& finalizers_;
    Marker& marker_;
    const Spaces spaces_;

    std::atomic<Stage> stage_{Stage::idle};
    std::uint32_t epoch_ = 0;
    RegionScan survivors_{memory_};
    ObjectList pinned_;
    std::vector<std::uint8_t> unswept_; ///< by region
    WorkCounter next_to_sweep_;
    std::size_t dying_bytes_ = 0;
};

} // namespace tenure::detail
