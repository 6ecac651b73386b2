#pragma once

#include "threads/turn_lock.hpp"
#include "tracing/marker.hpp"
#include "tracing/relocator.hpp"

namespace tenure::detail {

/// What the young and the old generation each have for their own cycles.
struct Generation {
    Generation(HeapMemory& heap, Relocator::Spaces spaces, unsigned worker_count, const char* name)
        : memory{heap}, workers{worker_count, name}, marker{heap, worker_count, true},
          relocator{heap, spaces} {}

    /// Invariant "born black": a region taken after marking began is alive as a whole.
    [[nodiscard]] bool predates_marking(std::size_t region) const {
        return memory.regions[region].birth < mark_epoch;
    }

    /// For an object of this generation.
    [[nodiscard]] bool needs_marking(Address object) const {
        return marking && predates_marking(memory.regions.index_of(object)) &&
               !memory.marks.is_marked(object);
    }

    HeapMemory& memory;
    TurnLock lock; ///< held for a whole cycle; it guards all here but the atomics and the tables
    WorkerPool workers;
    Marker marker;
    Relocator relocator;
    std::atomic<bool> marking{false};
    std::atomic<std::uint32_t> mark_epoch{0};

    MappedVector<RelocationSet::Candidate> candidates;
    MappedVector<std::size_t> staying; ///< regions that are swept, not evacuated
};

} // namespace tenure::detail
