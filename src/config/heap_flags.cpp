#include "config/flag_groups.hpp"

namespace tenure::detail {

std::vector<Flag> heap_flags() {
    using enum Collector;
    using enum FlagKind;
    return {
        {.name = "UseParallelOldGC",
         .field = on_off<&Config::use_parallel_old_gc>(),
         .selects = parallel,
         .used_by = {parallel},
         .meaning = "Switched on, it selects Parallel. Switched off, full collections run on one "
                    "thread."},
        {.name = "UseParNewGC",
         .field = on_off<&Config::use_par_new_gc>(),
         .selects = cms,
         .used_by = {cms},
         .meaning =
             "Switched on, it selects CMS. Switched off, young collections run on one thread."},

        {.name = "-Xms", .stands_for = {"InitialHeapSize"}, .meaning = "The heap's initial size."},
        {.name = "-Xmx", .stands_for = {"MaxHeapSize"}, .meaning = "The heap's greatest size."},
        {.name = "-Xmn",
         .stands_for = {"NewSize", "MaxNewSize"},
         .used_by = copying_in_pauses(),
         .meaning = "A fixed size for the young generation. One that does not fit the heap's limit "
                    "is cut to it, with a warning."},
        {.name = "InitialHeapSize",
         .field = field<&Config::initial_heap_bytes>(size, mb, tb),
         .default_text = "6m, or InitialRAMPercentage of memory",
         .meaning = "The heap's initial size. If it is set, the heap never shrinks below it."},
        {.name = "MaxHeapSize",
         .field = field<&Config::max_heap_bytes>(size, mb, tb),
         .default_text = "MaxRAMPercentage of memory",
         .meaning = "The size at which the heap stops growing and throws OutOfMemory."},
        {.name = "SoftMaxHeapSize",
         .field = field<&Config::soft_max_heap_bytes>(size, mb, tb),
         .used_by = all_that_collect(),
         .default_text = "MaxHeapSize",
         .meaning = "Collect often enough to stay below this size, but pass it rather than stall "
                    "or throw."},
        {.name = "GCTimeRatio",
         .field = field<&Config::gc_time_ratio>(count, 0, max_unsigned),
         .used_by = all_that_collect(),
         .meaning = "Trades memory for time. The heap aims to collect for 1/(1+n) of the time, "
                    "and for that may exceed its live data by 0.3 times the square root of n "
                    "times that data."},
        {.name = "InitialRAMPercentage",
         .field = field<&Config::initial_ram_percentage>(decimal, 0, 100),
         .default_text = "none",
         .meaning = "The percentage of memory that the heap starts with, unless -Xms is given."},
        {.name = "MaxRAMPercentage",
         .field = field<&Config::max_ram_percentage>(decimal, 0, 100),
         .meaning =
             "The percentage of memory that the heap may grow to, unless -Xmx is given. Under "
             "ulimit -v or -d, or without overcommit, it gets at most a fifth of the address space "
             "that is left."},
        {.name = "UseContainerSupport",
         .field = on_off<&Config::use_container_support>(),
         .meaning =
             "Count only the memory and the CPU quota that the process's cgroups, of "
             "version 1 or 2, allow it when the heap is made. memory.high counts as a limit."},
        {.name = "NewSize",
         .field = field<&Config::new_size>(size, 64 * kb, tb),
         .used_by = copying_in_pauses(),
         .meaning = "The young generation's initial and least size."},
        {.name = "MaxNewSize",
         .field = field<&Config::max_new_size>(size, 64 * kb, tb),
         .used_by = copying_in_pauses(),
         .meaning = "The young generation's greatest size."},
        {.name = "NewRatio",
         .field = field<&Config::new_ratio>(count, 1, max_ratio),
         .used_by = copying_in_pauses(),
         .meaning = "The old generation's size divided by the young generation's."},
        {.name = "SurvivorRatio",
         .field = field<&Config::survivor_ratio>(count, 1, max_ratio),
         .used_by = copying_in_pauses(),
         .meaning = "Eden's size divided by that of one survivor space."},
        {.name = "InitialSurvivorRatio",
         .field = field<&Config::initial_survivor_ratio>(count, 3, max_ratio),
         .used_by = {parallel},
         .meaning = "The young generation's size divided by that of one survivor space, at first."},
        {.name = "MaxTenuringThreshold",
         .field = field<&Config::max_tenuring_threshold>(count, 0, 16),
         .used_by = copying_in_pauses(),
         .meaning = "The most young collections that an object survives without being promoted. "
                    "With 16, age alone never promotes it."},
        {.name = "UseAdaptiveSizePolicy",
         .field = on_off<&Config::use_adaptive_size_policy>(),
         .used_by = {parallel},
         .meaning = "Resize the generations from the measured cost of collections."},
        {.name = "MaxGCPauseMillis",
         .field = field<&Config::max_gc_pause_millis>(count, 1, max_unsigned),
         .used_by = {parallel, g1},
         .default_text = "200 in G1, no goal in Parallel",
         .meaning = "A goal for the length of a pause, pursued by sizing the young generation."},
        {.name = "MinHeapFreeRatio",
         .field = field<&Config::min_heap_free_ratio>(count, 0, 100),
         .used_by = all_that_collect(),
         .default_text = "none, and 40 for CMSTriggerRatio",
         .meaning = "Grow if less than this percentage is free after a collection."},
        {.name = "MaxHeapFreeRatio",
         .field = field<&Config::max_heap_free_ratio>(count, 0, 100),
         .used_by = all_that_collect(),
         .meaning = "Shrink if more than this percentage is free after a collection."},

        {.name = "ActiveProcessorCount",
         .field = field<&Config::active_processor_count>(count, 1, 8192),
         .used_by = {parallel, cms, g1, zgc, c4},
         .default_text = "those of the CPU affinity, or the quota rounded up if that is less",
         .meaning = "The number of processors from which ParallelGCThreads gets its default."},
        {.name = "ParallelGCThreads",
         .field = field<&Config::parallel_gc_threads>(count, 1, 256),
         .used_by = {parallel, cms, g1, zgc, c4},
         .default_text = "the processors up to 8, and 5/8 of the rest",
         .meaning =
             "The number of threads that work in a pause. It sets the default of ConcGCThreads. "
             "Under ulimit -v or -d its own default is at most one for each 256 MB that is left."},

        {.name = "ConcGCThreads",
         .field = field<&Config::conc_gc_threads>(count, 1, 256),
         .used_by = {cms, g1, zgc, c4},
         .default_text = "a quarter of ParallelGCThreads, rounded up",
         .meaning = "The number of threads that work beside the program; in ZGC and C4, for each "
                    "generation."},
    };
}

} // namespace tenure::detail
