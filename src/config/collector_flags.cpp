#include "config/flag_groups.hpp"

namespace tenure::detail {

std::vector<Flag> collector_flags() {
    using enum Collector;
    using enum FlagKind;
    return {
        {.name = "G1HeapRegionSize",
         .field = field<&Config::g1_heap_region_size>(size, 0, 512 * mb),
         .used_by = {g1},
         .meaning = "The size of a region, rounded up to a power of two of at least 64k. With 0 "
                    "it follows the heap's size, from 64k to 32m."},
        {.name = "InitiatingHeapOccupancyPercent",
         .field = field<&Config::initiating_heap_occupancy_percent>(count, 0, 100),
         .used_by = {g1},
         .default_text = "45 at first, then adaptive",
         .meaning =
             "Start marking when old regions fill this percentage of the heap's present size."},
        {.name = "G1HeapWastePercent",
         .field = field<&Config::g1_heap_waste_percent>(count, 0, 100),
         .used_by = {g1},
         .meaning = "Mixed collections end when the garbage that they could still free is under "
                    "this percentage of the heap."},
        {.name = "G1ReservePercent",
         .field = field<&Config::g1_reserve_percent>(count, 0, 50),
         .used_by = {g1},
         .meaning = "Keep this percentage of the heap free for evacuation, or half of what is free "
                    "if that is less."},
        {.name = "G1MixedGCCountTarget",
         .field = field<&Config::g1_mixed_gc_count_target>(count, 1, max_ratio),
         .used_by = {g1},
         .default_text = "as few as the pause goal allows, aiming for 8",
         .meaning = "The number of mixed collections after a cycle. If it is set, it wins over the "
                    "pause goal."},
        {.name = "G1PrintHeapRegions",
         .field = on_off<&Config::g1_print_heap_regions>(),
         .used_by = {g1},
         .meaning = "After each pause, print the regions whose role has changed."},

        {.name = "CMSInitiatingOccupancyFraction",
         .field = field<&Config::cms_initiating_occupancy_fraction>(count, 0, 100),
         .used_by = {cms},
         .default_text = "from CMSTriggerRatio",
         .meaning =
             "Start a cycle when this percentage of the old generation's present size is in use."},
        {.name = "UseCMSInitiatingOccupancyOnly",
         .field = on_off<&Config::use_cms_initiating_occupancy_only>(),
         .used_by = {cms},
         .meaning = "Start cycles at that occupancy alone, and not from predicted times."},
        {.name = "CMSTriggerRatio",
         .field = field<&Config::cms_trigger_ratio>(count, 0, 100),
         .used_by = {cms},
         .meaning = "Start a cycle when this percentage of MinHeapFreeRatio is used up."},
        {.name = "CMSMaxAbortablePrecleanTime",
         .field = field<&Config::cms_max_abortable_preclean_millis>(count, 0, max_unsigned),
         .used_by = {cms},
         .meaning = "The most milliseconds for which a cycle waits for a good moment to remark."},
        {.name = "CMSScavengeBeforeRemark",
         .field = on_off<&Config::cms_scavenge_before_remark>(),
         .used_by = {cms},
         .meaning = "Collect the young generation at the start of the remark pause."},
        {.name = "CMSConcurrentMTEnabled",
         .field = on_off<&Config::cms_concurrent_mt_enabled>(),
         .used_by = {cms},
         .meaning = "Let several threads mark and sweep beside the program."},
        {.name = "ParallelCMSThreads",
         .field = field<&Config::parallel_cms_threads>(count, 1, 256),
         .used_by = {cms},
         .default_text = "ConcGCThreads",
         .meaning = "The number of those threads."},

        {.name = "ZCollectionInterval",
         .field = field<&Config::z_collection_interval>(decimal, 0, max_ratio),
         .used_by = copying_concurrently(),
         .meaning = "The most seconds between two major collections. 0 is no limit."},
        {.name = "ZAllocationSpikeTolerance",
         .field = field<&Config::z_allocation_spike_tolerance>(decimal, 0, max_ratio),
         .used_by = copying_concurrently(),
         .meaning = "Start a cycle early enough for this many times the measured allocation rate."},
        {.name = "ZFragmentationLimit",
         .field = field<&Config::z_fragmentation_limit>(decimal, 0, 100),
         .used_by = copying_concurrently(),
         .default_text = "25, and 10 in a collection that gives memory back",
         .meaning = "Compact a region if more than this percentage of it is garbage."},
        {.name = "ZUncommit",
         .field = on_off<&Config::z_uncommit>(),
         .used_by = copying_concurrently(),
         .meaning = "Give unused memory back to the system."},
        {.name = "ZUncommitDelay",
         .field = field<&Config::z_uncommit_delay>(count, 0, max_ratio),
         .used_by = copying_concurrently(),
         .default_text = "none above the heap's goal, and 300 below it",
         .meaning = "The seconds for which memory must be unused first."},
    };
}

} // namespace tenure::detail
