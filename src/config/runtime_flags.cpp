#include "config/flag_groups.hpp"

namespace tenure::detail {
namespace {

/// As in HotSpot, a second setting adds to the first.
FlagField shell_commands() {
    return {.kind = FlagKind::text,
            .write_text =
                [](Config& config, std::string_view text) {
                    const bool is_quoted = text.size() > 1 && text.front() == text.back() &&
                                           (text.front() == '"' || text.front() == '\'');
                    config.on_out_of_memory.append(config.on_out_of_memory.empty() ? "" : "; ")
                        .append(is_quoted ? text.substr(1, text.size() - 2) : text);
                },
            .read_text = [](const Config& config) { return config.on_out_of_memory; },
            .placeholder = "<command>"};
}

} // namespace

std::vector<Flag> runtime_flags() {
    using enum Collector;
    using enum FlagKind;
    return {
        {.name = "SoftRefLRUPolicyMSPerMB",
         .field = field<&Config::soft_ref_lru_policy_ms_per_mb>(count, 0, max_unsigned),
         .used_by = all_that_collect(),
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
        {.name = "FinalizerThreads",
         .field = field<&Config::finalizer_threads>(count, 1, 256),
         .meaning = "The number of threads that run destructors at the same time. With more than "
                    "one, destructors that share data need a lock."},
        {.name = "UseStringDeduplication",
         .field = on_off<&Config::use_string_deduplication>(),
         .used_by = all_that_collect(),
         .meaning = "Make equal long-lived Strings share their bytes, in the background."},
        {.name = "StringDeduplicationAgeThreshold",
         .field = field<&Config::string_deduplication_age_threshold>(count, 1, 15),
         .used_by = all_that_collect(),
         .meaning = "The young collections that a String must survive first, unless it survives an "
                    "old one."},

        {.name = "MaxMetaspaceSize",
         .field = field<&Config::max_metaspace_bytes>(size, kb, tb),
         .default_text = "no limit",
         .meaning = "The most memory for the types that the heap's program defines at run time."},
        {.name = "ClassUnloading",
         .field = on_off<&Config::class_unloading>(),
         .used_by = all_that_collect(),
         .meaning = "Unload those types once their loader and all their instances are dead."},
        {.name = "ClassUnloadingWithConcurrentMark",
         .field = on_off<&Config::class_unloading_in_cycles>(),
         .used_by = {cms, g1},
         .meaning = "Do so after concurrent cycles too, and not only in full pauses."},
        {.name = "CMSClassUnloadingEnabled",
         .stands_for = {"ClassUnloadingWithConcurrentMark"},
         .meaning = "CMS's name for that."},
        {.name = "-Xnoclassgc",
         .field = on_off<&Config::no_class_gc>(),
         .used_by = all_that_collect(),
         .meaning = "The same as -XX:-ClassUnloading."},

        {.name = "UseStopSignal",
         .field = on_off<&Config::use_stop_signal>(),
         .meaning = "Signal a thread that does not reach a safepoint by itself. Switched off, no "
                    "handler is installed, and collections wait for the thread."},
        {.name = "StopSignal",
         .field = field<&Config::stop_signal>(count, 1, 64),
         .default_text = "23, which is SIGURG",
         .meaning = "The number of that signal. Those that cannot be caught, control jobs, report "
                    "faults or belong to the C library are refused."},
        {.name = "SafepointTimeoutDelay",
         .field = field<&Config::safepoint_timeout_millis>(count, 0, max_unsigned),
         .meaning = "Name a thread in a warning once a collection has waited this many "
                    "milliseconds for it. With 0, never."},
        {.name = "IdleGCDelay",
         .field = field<&Config::idle_gc_delay_millis>(count, 0, max_unsigned),
         .used_by = all_that_collect(),
         .meaning = "Collect and give memory back once the program has hardly allocated for this "
                    "many milliseconds. With 0, never."},

        {.name = "UseBiasedLocking",
         .field = on_off<&Config::use_biased_locking>(),
         .meaning = "Let the first thread that locks an object lock it with no atomic instruction, "
                    "until another thread does or the object is hashed."},
        {.name = "BiasedLockingBulkRevokeThreshold",
         .field = field<&Config::bias_revoke_threshold>(count, 1, max_unsigned),
         .meaning = "Stop biasing a type once this many of its objects have changed hands."},
        {.name = "BiasedLockingDecayTime",
         .field = field<&Config::bias_decay_millis>(count, 0, max_unsigned),
         .meaning = "Start that count again after this many milliseconds."},

        {.name = "UseTLAB",
         .field = on_off<&Config::use_tlab>(),
         .meaning = "Give each thread a buffer to allocate from without locking."},
        {.name = "TLABSize",
         .field = field<&Config::tlab_size>(size, 0, gb),
         .meaning = "The size of that buffer. With 0 it follows eden and the number of threads."},
        {.name = "MaxScopeSize",
         .field = field<&Config::max_scope_bytes>(size, 0, gb),
         .default_text = "1m, or 1/32 of a smaller heap",
         .meaning = "The room of a thread's scopes. If they hold more when a collection begins, "
                    "they go on in the ordinary heap."},
        {.name = "PrintScopeEscapes",
         .field = on_off<&Config::print_scope_escapes>(),
         .meaning = "When the heap ends, print the types that escaped most from scopes, and their "
                    "routes."},
        {.name = "AlwaysPreTouch",
         .field = on_off<&Config::always_pre_touch>(),
         .meaning = "Touch memory when the heap commits it, so that its first use does not fault."},
        {.name = "UseTransparentHugePages",
         .field = on_off<&Config::use_transparent_huge_pages>(),
         .meaning = "Ask the kernel to back the heap with huge pages."},

        {.name = "DisableExplicitGC",
         .field = on_off<&Config::disable_explicit_gc>(),
         .used_by = all_that_collect(),
         .meaning = "Ignore the program's requests to collect."},
        {.name = "ExplicitGCInvokesConcurrent",
         .field = on_off<&Config::explicit_gc_invokes_concurrent>(),
         .used_by = {cms, g1},
         .meaning =
             "Answer the program's request to collect with a concurrent cycle, not a full pause."},
        {.name = "ExplicitGCInvokesConcurrentAndUnloadsClasses",
         .field = on_off<&Config::explicit_gc_also_unloads>(),
         .used_by = {cms, g1},
         .meaning = "Switches on both that and ClassUnloadingWithConcurrentMark."},
        {.name = "ScavengeBeforeFullGC",
         .field = on_off<&Config::scavenge_before_full_gc>(),
         .used_by = copying_in_pauses(),
         .meaning = "Collect the young generation before a full collection."},
        {.name = "UseGCOverheadLimit",
         .field = on_off<&Config::use_gc_overhead_limit>(),
         .used_by = copying_in_pauses(),
         .meaning = "Throw OutOfMemory when collections take nearly all the time and free almost "
                    "nothing."},
        {.name = "GCTimeLimit",
         .field = field<&Config::gc_time_limit>(count, 0, 100),
         .used_by = copying_in_pauses(),
         .meaning =
             "The percentage of the time that five full pauses in a row must pass for that."},
        {.name = "GCHeapFreeLimit",
         .field = field<&Config::gc_heap_free_limit>(count, 0, 100),
         .used_by = copying_in_pauses(),
         .meaning = "The percentage of the heap that each must fail to leave free."},
        {.name = "OnOutOfMemoryError",
         .field = shell_commands(),
         .meaning = "Run this with /bin/sh, and wait for it, before the process's first "
                    "OutOfMemory for a full heap or metaspace. %p is the process id. Put a command "
                    "with spaces in quotes."},
        {.name = "ExitOnOutOfMemoryError",
         .field = on_off<&Config::exit_on_out_of_memory>(),
         .meaning = "Instead of throwing that, end the process with status 3, after any heap dump "
                    "and that command. No destructor or atexit function runs."},
        {.name = "CrashOnOutOfMemoryError",
         .field = on_off<&Config::crash_on_out_of_memory>(),
         .meaning = "The same, but abort, which leaves a core file where those are enabled."},
    };
}

} // namespace tenure::detail
