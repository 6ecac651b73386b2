#pragma once

#include <string_view>

namespace tenure::detail {

/// What a collector was doing in an event.
enum class Activity {
    none,

    pause_young,
    pause_young_normal,
    pause_young_mixed,            ///< it evacuates some old regions too
    pause_young_concurrent_start, ///< it begins a marking cycle
    pause_full,
    pause_initial_mark,
    pause_remark,
    pause_cleanup,
    pause_mark_start,
    pause_mark_start_major,
    pause_mark_end,
    pause_relocate_start,

    // Whole cycles.
    sweeping_cycle,
    marking_cycle,
    minor_collection,
    major_collection,

    // One generation's part of a cycle, which holds the phases below.
    young_generation,
    old_generation,

    // Concurrent phases.
    scan_root_regions,
    mark,
    mark_continue,
    preclean,
    abortable_preclean,
    sweep,
    reset,
    scrub_regions,
    rebuild_remembered_sets,
    process_non_strong,
    select_relocation_set,
    relocate,

    // Short delays of one thread, which are reported in sums.
    allocation_assist,    ///< it worked on a young cycle that it was about to outrun
    allocation_pacing,    ///< it slept, since that cycle had no work to share
    finalizer_wait,       ///< for the queue of destructors and finalizers to shrink
    external_memory_wait, ///< for a collection that frees memory outside the heap
    reference_wait,       ///< for a marking to decide on a weak reference

    longest_checkpoint,
    allocation_stall,
    unloading,
    scopes,
    region_taken,
    region_freed,
};

/// As HotSpot's logs spell it, for the tools that read those. A region's event is named by the
/// region's role instead.
std::string_view text_of(Activity activity);

} // namespace tenure::detail
