#pragma once

#include "collectors/generational/generation_sizes.hpp"
#include "collectors/generational/generations.hpp"
#include "heap/heap_core.hpp"
#include "threads/turn_lock.hpp"
#include "tracing/unfinished_objects.hpp"

namespace tenure::detail {

/// The state that the parts of a collector which moves objects only in pauses have in common.
struct GenerationalHeap {
    struct Setup {
        GenerationSizes::Policy sizes;
        bool parallel_young = true;
        bool parallel_full = true;
        unsigned concurrent_threads = 1; ///< the most that mark while the program runs
    };

    GenerationalHeap(HeapCore& heap, const VerifyRules& verify_rules, const Setup& setup)
        : core{heap}, rules{verify_rules}, workers{core.config.parallel_gc_threads,
                                                   "tenure-worker"},
          young_workers{setup.parallel_young ? workers : alone},
          full_workers{setup.parallel_full ? workers : alone}, sizes{core.config, setup.sizes},
          marker{core.memory, std::max(workers.size(), setup.concurrent_threads)},
          weak{core.weak_parts(), workers_for_cells(full_workers), marker.waiters} {}

    WorkerPool& workers_for_cells(WorkerPool& pool) {
        return core.config.parallel_ref_proc_enabled ? pool : alone;
    }

    /// `stacks`, once the words of scanned native memory that point to old objects are in it too.
    const StackWords& all_stacks() {
        if (core.native_roots.add_old(stacks, workers)) {
            stacks.sort(core.memory.regions.span(), workers);
        }
        return stacks;
    }

    /// Sets eden's allowance until the next collection, and the capacities that the logs show.
    void open_eden(std::size_t bytes, double survival_rate) {
        bytes = std::min(bytes, sizes.room_for_eden(generations.occupied_bytes(), survival_rate));
        generations.open_eden(bytes, survival_rate);
        core.memory.regions.fault_ahead().stay_within(sizes.goal().bytes());
        core.recorder.set_budgets(bytes, sizes.evacuation_plan().survivor_bytes, sizes.old_limit());
    }

    HeapCore& core;
    const VerifyRules& rules;

    /// The pause lock. It is held for each pause and for each step of concurrent work, and guards
    /// all that follows, but for what Generations offers to the program's threads.
    TurnLock lock;

    WorkerPool workers;
    WorkerPool alone{1, ""};
    WorkerPool& young_workers;
    WorkerPool& full_workers;
    GenerationSizes sizes;
    Generations generations{core.memory};
    StackWords stacks; ///< of the latest pause
    UnfinishedObjects unfinished{core.memory, stacks};

    // For the old generation, in a full pause or in a concurrent cycle.
    Marker marker;
    WeakProcessor weak;
};

} // namespace tenure::detail
