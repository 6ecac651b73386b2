#pragma once

#include "collectors/concurrent/epochs.hpp"
#include "collectors/concurrent/weak_gate.hpp"
#include "references/weak_processor.hpp"
#include "threads/turn_lock.hpp"
#include "tracing/marker.hpp"
#include "tracing/relocator.hpp"

#include <tenure/stats.hpp>

namespace tenure::detail {

/// What the young and the old generation each have for their own cycles.
struct Generation {
    Generation(const WeakProcessor::Parts& parts, Relocator::Spaces spaces, Event::Generation which)
        : kind{which}, memory{parts.memory}, workers{parts.config.conc_gc_threads,
                                                     which == Event::Generation::young
                                                         ? "tenure-young"
                                                         : "tenure-old"},
          marker{memory, workers.size() + Assists::seats}, weak{parts, workers, marker.waiters},
          relocator{memory, spaces} {}

    /// Invariant "born black": a region taken after marking began is alive as a whole.
    [[nodiscard]] bool predates_marking(std::size_t region) const {
        return memory.regions[region].birth < mark_epoch;
    }

    /// For an object of this generation.
    [[nodiscard]] bool is_unmarked(Address object) const {
        return predates_marking(memory.regions.index_of(object)) && !memory.marks.is_marked(object);
    }

    /// For a thread whose colours are `view`. Invariant "no shade before the flip": until then the
    /// thread's scopes may free the object and reuse its memory, where a mark would hide other
    /// objects from the marker. What the thread still holds at its flip is marked anyway.
    [[nodiscard]] bool needs_marking(Address object, Epochs view) const {
        return view.good_among(marking_colour) != 0 && is_unmarked(object);
    }

    const Event::Generation kind;
    HeapMemory& memory;
    TurnLock lock; ///< held for a whole cycle; it guards all here but the atomics and the tables
    WorkerPool workers;
    Marker marker;
    WeakProcessor weak; ///< used under the young lock
    WeakGate gate;
    Relocator relocator;
    std::atomic<Word> marking_colour{0}; ///< the good mark bit of the running marking, or 0
    std::atomic<std::uint32_t> mark_epoch{0};
};

} // namespace tenure::detail
