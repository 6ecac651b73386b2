#include "config/flag_table.hpp"

#include <tenure/errors.hpp>

#include <algorithm>
#include <array>
#include <limits>

namespace tenure::detail {
namespace {

constexpr FlagValue max_ratio = 1'000'000;
constexpr FlagValue max_unsigned = std::numeric_limits<unsigned>::max();

template <class T>
void assign(T& member, FlagValue value) {
    member = static_cast<T>(value);
}

template <class T>
void assign(std::optional<T>& member, FlagValue value) {
    member = static_cast<T>(value);
}

template <auto Member>
FlagField field(FlagKind kind, FlagValue min, FlagValue max) {
    return {kind, min, max, [](Config& config, FlagValue value) { assign(config.*Member, value); },
            [](const Config& config) { return std::optional<FlagValue>(config.*Member); }};
}

template <auto Member>
FlagField on_off() {
    return field<Member>(FlagKind::toggle, 0, 1);
}

template <auto Member>
FlagField path() {
    return {.kind = FlagKind::text,
            .write_text =
                [](Config& config, std::string_view text) {
                    config.*Member = text;
                    std::erase(config.*Member, '"');
                },
            .read_text = [](const Config& config) { return config.*Member; },
            .placeholder = "<path>"};
}

FlagField log_selection() {
    return {
        .kind = FlagKind::text,
        .write_text = [](Config& config, std::string_view text) { apply_xlog(text, config.logs); },
        .read_text =
            [](const Config& config) {
                std::string outputs;
                for (const LogSettings& log : config.logs) {
                    outputs += (outputs.empty() ? "" : ", ") + log.output;
                }
                return outputs;
            },
        .placeholder = "<what>"};
}

std::vector<Flag> make_table() {
    using enum Collector;
    using enum FlagKind;
    const std::vector<Collector> copying_in_pauses{serial, parallel, cms, g1};
    const std::vector<Collector> copying_concurrently{zgc, c4};
    return {
        {.name = "UseSerialGC",
         .selects = serial,
         .collector_name = "Serial",
         .meaning = "Collect both generations in pauses, on one thread."},
        {.name = "UseParallelGC",
         .selects = parallel,
         .collector_name = "Parallel",
         .meaning = "Collect both generations in pauses, on several threads."},
        {.name = "UseConcMarkSweepGC",
         .selects = cms,
         .collector_name = "CMS",
         .meaning = "Copy the young generation in pauses, and mark and sweep the old one while the "
                    "program runs."},
        {.name = "UseG1GC",
         .selects = g1,
         .collector_name = "G1",
         .meaning = "Mark while the program runs, and copy regions in pauses that meet a goal."},
        {.name = "UseZGC",
         .selects = zgc,
         .collector_name = "ZGC",
         .meaning = "Mark and compact while the program runs, with three short pauses a cycle."},
        {.name = "UseC4GC",
         .selects = c4,
         .collector_name = "C4",
         .meaning = "Mark and compact while the program runs, and never stop all threads at once."},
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
         .used_by = copying_in_pauses,
         .meaning = "A fixed size for the young generation."},
        {.name = "InitialHeapSize",
         .field = field<&Config::initial_heap_bytes>(size, mb, tb),
         .default_text = "1/64 of memory",
         .meaning = "The heap's initial size. If it is set, the heap never shrinks below it."},
        {.name = "MaxHeapSize",
         .field = field<&Config::max_heap_bytes>(size, mb, tb),
         .default_text = "1/4 of memory",
         .meaning = "The size at which the heap stops growing and throws OutOfMemory."},
        {.name = "NewSize",
         .field = field<&Config::new_size>(size, 64 * kb, tb),
         .used_by = copying_in_pauses,
         .meaning = "The young generation's initial and least size."},
        {.name = "MaxNewSize",
         .field = field<&Config::max_new_size>(size, 64 * kb, tb),
         .used_by = copying_in_pauses,
         .meaning = "The young generation's greatest size."},
        {.name = "NewRatio",
         .field = field<&Config::new_ratio>(count, 1, max_ratio),
         .used_by = copying_in_pauses,
         .meaning = "The old generation's size divided by the young generation's."},
        {.name = "SurvivorRatio",
         .field = field<&Config::survivor_ratio>(count, 1, max_ratio),
         .used_by = copying_in_pauses,
         .meaning = "Eden's size divided by that of one survivor space."},
        {.name = "InitialSurvivorRatio",
         .field = field<&Config::initial_survivor_ratio>(count, 3, max_ratio),
         .used_by = {parallel},
         .meaning = "The young generation's size divided by that of one survivor space, at first."},
        {.name = "MaxTenuringThreshold",
         .field = field<&Config::max_tenuring_threshold>(count, 0, 16),
         .used_by = copying_in_pauses,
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
         .used_by = copying_in_pauses,
         .meaning = "Grow if less than this percentage is free after a collection."},
        {.name = "MaxHeapFreeRatio",
         .field = field<&Config::max_heap_free_ratio>(count, 0, 100),
         .used_by = copying_in_pauses,
         .meaning = "Shrink if more than this percentage is free after a collection."},

        {.name = "ParallelGCThreads",
         .field = field<&Config::parallel_gc_threads>(count, 1, 256),
         .used_by = {parallel, cms, g1, zgc, c4},
         .default_text = "the processors up to 8, and 5/8 of the rest",
         .meaning =
             "The number of threads that work in a pause. It sets the default of ConcGCThreads."},

        {.name = "ConcGCThreads",
         .field = field<&Config::conc_gc_threads>(count, 1, 256),
         .used_by = {cms, g1, zgc, c4},
         .default_text = "a quarter of ParallelGCThreads, rounded up",
         .meaning = "The number of threads that work beside the program; in ZGC and C4, for each "
                    "generation."},

        {.name = "G1HeapRegionSize",
         .field = field<&Config::g1_heap_region_size>(size, 0, 512 * mb),
         .used_by = {g1},
         .meaning = "The size of a region, rounded up to a power of two of at least 64k. With 0 "
                    "there are about 2,048 regions."},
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

        {.name = "SoftMaxHeapSize",
         .field = field<&Config::soft_max_heap_bytes>(size, mb, tb),
         .used_by = copying_concurrently,
         .default_text = "MaxHeapSize",
         .meaning = "Collect often enough to stay below this size, but pass it rather than stall."},
        {.name = "ZCollectionInterval",
         .field = field<&Config::z_collection_interval>(decimal, 0, max_ratio),
         .used_by = copying_concurrently,
         .meaning = "The most seconds between two major collections. 0 is no limit."},
        {.name = "ZAllocationSpikeTolerance",
         .field = field<&Config::z_allocation_spike_tolerance>(decimal, 0, max_ratio),
         .used_by = copying_concurrently,
         .meaning = "Start a cycle early enough for this many times the measured allocation rate."},
        {.name = "ZFragmentationLimit",
         .field = field<&Config::z_fragmentation_limit>(decimal, 0, 100),
         .used_by = copying_concurrently,
         .meaning = "Compact a region if more than this percentage of it is garbage."},
        {.name = "ZUncommit",
         .field = on_off<&Config::z_uncommit>(),
         .used_by = copying_concurrently,
         .meaning = "Give unused memory back to the system."},
        {.name = "ZUncommitDelay",
         .field = field<&Config::z_uncommit_delay>(count, 0, max_ratio),
         .used_by = copying_concurrently,
         .meaning = "The seconds for which memory must be unused first."},

        {.name = "SoftRefLRUPolicyMSPerMB",
         .field = field<&Config::soft_ref_lru_policy_ms_per_mb>(count, 0, max_unsigned),
         .meaning = "Keep an unused soft reference for this many milliseconds for each free "
                    "megabyte of the heap."},
        {.name = "ParallelRefProcEnabled",
         .field = on_off<&Config::parallel_ref_proc_enabled>(),
         .used_by = {parallel, cms, g1},
         .meaning = "Let all of a pause's threads process references."},
        {.name = "UseFinalizerThread",
         .field = on_off<&Config::use_finalizer_thread>(),
         .meaning = "Run finalizers and destructors on a thread of their own. Switched off, they "
                    "run only in Heap::run_finalizers() and when the heap ends."},
        {.name = "UseStringDeduplication",
         .field = on_off<&Config::use_string_deduplication>(),
         .meaning = "Make equal long-lived Strings share their bytes, in the background."},
        {.name = "StringDeduplicationAgeThreshold",
         .field = field<&Config::string_deduplication_age_threshold>(count, 1, 15),
         .meaning = "The young collections that a String must survive first, unless it survives an "
                    "old one."},

        {.name = "MaxMetaspaceSize",
         .field = field<&Config::max_metaspace_bytes>(size, kb, tb),
         .default_text = "no limit",
         .meaning = "The most memory for the types that the heap's program defines at run time."},
        {.name = "ClassUnloading",
         .field = on_off<&Config::class_unloading>(),
         .meaning = "Unload those types once their loader and all their instances are dead."},
        {.name = "-Xnoclassgc",
         .field = on_off<&Config::no_class_gc>(),
         .meaning = "The same as -XX:-ClassUnloading."},

        {.name = "UseTLAB",
         .field = on_off<&Config::use_tlab>(),
         .meaning = "Give each thread a buffer to allocate from without locking."},
        {.name = "TLABSize",
         .field = field<&Config::tlab_size>(size, 0, gb),
         .meaning = "The size of that buffer. With 0 it follows eden and the number of threads."},
        {.name = "AlwaysPreTouch",
         .field = on_off<&Config::always_pre_touch>(),
         .meaning = "Touch memory when the heap commits it, so that its first use does not fault."},
        {.name = "UseTransparentHugePages",
         .field = on_off<&Config::use_transparent_huge_pages>(),
         .meaning = "Ask the kernel to back the heap with huge pages."},

        {.name = "DisableExplicitGC",
         .field = on_off<&Config::disable_explicit_gc>(),
         .meaning = "Ignore the program's requests to collect."},
        {.name = "ExplicitGCInvokesConcurrent",
         .field = on_off<&Config::explicit_gc_invokes_concurrent>(),
         .used_by = {cms, g1},
         .meaning =
             "Answer the program's request to collect with a concurrent cycle, not a full pause."},
        {.name = "ScavengeBeforeFullGC",
         .field = on_off<&Config::scavenge_before_full_gc>(),
         .used_by = copying_in_pauses,
         .meaning = "Collect the young generation before a full collection."},
        {.name = "UseGCOverheadLimit",
         .field = on_off<&Config::use_gc_overhead_limit>(),
         .used_by = copying_in_pauses,
         .meaning = "Throw OutOfMemory when collections take nearly all the time and free almost "
                    "nothing."},

        {.name = "VerifyBeforeGC",
         .field = on_off<&Config::verify_before_gc>(),
         .meaning = "Check the heap's invariants before each collection."},
        {.name = "VerifyAfterGC",
         .field = on_off<&Config::verify_after_gc>(),
         .meaning = "Check the heap's invariants after each collection."},
        {.name = "GCStressInterval",
         .field = field<&Config::gc_stress_interval>(count, 0, max_unsigned),
         .meaning = "Collect after this many allocations, and poison what is freed. 0 is off."},
        {.name = "-Xcheck:refs",
         .field = on_off<&Config::check_refs>(),
         .meaning = "Report references that the collector cannot see or follow, and abort."},

        {.name = "HeapDumpOnOutOfMemoryError",
         .field = on_off<&Config::heap_dump_on_out_of_memory>(),
         .meaning = "Write a heap dump before the heap's first OutOfMemory is thrown."},
        {.name = "HeapDumpPath",
         .field = path<&Config::heap_dump_path>(),
         .default_text = "tenure_pid%p.hprof",
         .meaning = "The file or directory for that dump. %p is the process id, and %t the time."},

        {.name = "-Xlog:",
         .field = log_selection(),
         .meaning = "A unified log, such as -Xlog:gc or "
                    "-Xlog:gc*:file=gc.log:time,tags:filecount=3,filesize=10m. It may be given "
                    "several times."},
        {.name = "-verbose:gc",
         .field = on_off<&Config::verbose_gc>(),
         .meaning = "The same as -Xlog:gc: print a line for each collection."},
        {.name = "-Xloggc:",
         .field = path<&Config::log_gc_file>(),
         .meaning = "Write the log in the format of JDK 8 to this file, with PrintGC and "
                    "PrintGCTimeStamps. ZGC and C4 write the unified one."},
        {.name = "PrintGC",
         .field = on_off<&Config::print_gc>(),
         .meaning = "Print a line for each collection in the format of JDK 8. For ZGC and C4 it is "
                    "-Xlog:gc."},
        {.name = "PrintGCDetails",
         .field = on_off<&Config::print_gc_details>(),
         .meaning = "The same, with each generation and phase. For ZGC and C4 it is -Xlog:gc*."},
        {.name = "PrintGCTimeStamps",
         .field = on_off<&Config::print_gc_time_stamps>(),
         .used_by = copying_in_pauses,
         .meaning = "Start those lines with the seconds since the heap was made."},
        {.name = "PrintGCDateStamps",
         .field = on_off<&Config::print_gc_date_stamps>(),
         .used_by = copying_in_pauses,
         .meaning = "Start them with the date and time."},
        {.name = "PrintTenuringDistribution",
         .field = on_off<&Config::print_tenuring_distribution>(),
         .used_by = copying_in_pauses,
         .meaning = "Print the tenuring threshold and the survivors' ages."},
        {.name = "PrintGCApplicationStoppedTime",
         .field = on_off<&Config::print_gc_application_stopped_time>(),
         .used_by = copying_in_pauses,
         .meaning = "Print how long the threads were stopped, and how long stopping them took."},
        {.name = "PrintGCApplicationConcurrentTime",
         .field = on_off<&Config::print_gc_application_concurrent_time>(),
         .used_by = copying_in_pauses,
         .meaning = "Print how long they ran between two pauses."},
        {.name = "PrintAdaptiveSizePolicy",
         .field = on_off<&Config::print_adaptive_size_policy>(),
         .used_by = {parallel, g1},
         .meaning = "Print how eden is resized, or what G1 predicted of a pause."},
        {.name = "PrintFlagsFinal",
         .field = on_off<&Config::print_flags_final>(),
         .meaning = "Print every flag's final value when the heap is made."},
    };
}

} // namespace

std::span<const Flag> flag_table() {
    // Never destroyed, so that a static object's destructor can still make a heap.
    static const auto* const table = new std::vector<Flag>(make_table());
    return *table;
}

std::span<const FlagOrder> flag_orders() {
    static constexpr auto orders = std::to_array<FlagOrder>({
        {"InitialHeapSize", "MaxHeapSize"},
        {"SoftMaxHeapSize", "MaxHeapSize"},
        {"NewSize", "MaxNewSize"},
        {"NewSize", "MaxHeapSize", 3},
        {"MaxNewSize", "MaxHeapSize", 3},
        {"TLABSize", "MaxHeapSize", 16},
        {"MinHeapFreeRatio", "MaxHeapFreeRatio"},
    });
    return orders;
}

const Flag* find_flag(std::string_view name) {
    const auto table = flag_table();
    const auto found = std::ranges::find(table, name, &Flag::name);
    return found == table.end() ? nullptr : &*found;
}

const Flag& flag_of(Collector collector) {
    for (const Flag& flag : flag_table()) {
        if (flag.selects == collector && !flag.collector_name.empty()) {
            return flag;
        }
    }
    throw OptionError{"Options::collector is not one of tenure::Collector's values"};
}

const FlagField& field_of(const Flag& flag) {
    return flag.stands_for.empty() ? flag.field : find_flag(flag.stands_for.front())->field;
}

} // namespace tenure::detail
