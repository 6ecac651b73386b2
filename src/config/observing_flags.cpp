#include "config/flag_groups.hpp"

namespace tenure::detail {
namespace {

FlagField log_selection() {
    return {.kind = FlagKind::text,
            .write_text =
                [](Config& config, std::string_view text) {
                    for (const std::string& part : apply_xlog(text, config.logs)) {
                        config.ignored_options.push_back("-Xlog:" + part);
                    }
                },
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

} // namespace

std::vector<Flag> observing_flags() {
    using enum Collector;
    using enum FlagKind;
    return {
        {.name = "VerifyBeforeGC",
         .field = on_off<&Config::verify_before_gc>(),
         .used_by = all_that_collect(),
         .meaning = "Check the heap's invariants before each collection."},
        {.name = "VerifyAfterGC",
         .field = on_off<&Config::verify_after_gc>(),
         .used_by = all_that_collect(),
         .meaning = "Check the heap's invariants after each collection."},
        {.name = "GCStressInterval",
         .field = field<&Config::gc_stress_interval>(count, 0, max_unsigned),
         .used_by = all_that_collect(),
         .meaning = "Collect after this many allocations, and poison what is freed. 0 is off."},
        {.name = "-Xcheck:refs",
         .field = on_off<&Config::check_refs>(),
         .meaning = "Report references that the collector cannot see or follow, and abort."},

        {.name = "UsePerfData",
         .field = on_off<&Config::use_perf_data>(),
         .meaning = "Keep counters in a file, for tenure ps, tenure top, jps and jstat."},
        {.name = "PerfDisableSharedMem",
         .field = on_off<&Config::perf_disable_shared_mem>(),
         .meaning = "Keep no such file, even with UsePerfData."},
        {.name = "StartAttachListener",
         .field = on_off<&Config::start_attach_listener>(),
         .meaning = "Take the commands of tenure cmd from the same user, on a Unix socket."},
        {.name = "DisableAttachMechanism",
         .field = on_off<&Config::disable_attach_mechanism>(),
         .meaning = "Open no such socket, even with StartAttachListener."},
        {.name = "HeapDumpOnOutOfMemoryError",
         .field = on_off<&Config::heap_dump_on_out_of_memory>(),
         .meaning = "Write a heap dump before the heap's first OutOfMemory is thrown."},
        {.name = "HeapDumpPath",
         .field = path<&Config::heap_dump_path>(),
         .default_text = "tenure_pid%p.hprof",
         .meaning = "The file or directory for that dump. %p is the process id, and %t the time."},
        {.name = "HeapProfilePath",
         .field = path<&Config::heap_profile_path>(),
         .meaning = "Sample allocations with their call stacks, and write the profile to this "
                    "file when the heap ends or is full. %p and %t are as above."},
        {.name = "HeapProfileInterval",
         .field = field<&Config::heap_profile_interval>(size, 1, gb),
         .meaning = "The mean number of bytes between two samples. With 1 every object is one."},

        {.name = "-Xlog:",
         .field = log_selection(),
         .meaning = "A unified log, such as -Xlog:gc or "
                    "-Xlog:gc*:file=gc.log:time,tags:filecount=3,filesize=10m. It may be given "
                    "several times."},
        {.name = "-verbose:gc",
         .field = on_off<&Config::verbose_gc>(),
         .meaning = "Print a line for each collection. It is -Xlog:gc, or PrintGC beside any of "
                    "JDK 8's flags for the log."},
        {.name = "-verbosegc", .stands_for = {"-verbose:gc"}, .meaning = "An older spelling."},
        {.name = "-Xloggc:",
         .field = path<&Config::log_gc_file>(),
         .meaning = "Write the log in the format of JDK 8 to this file, with PrintGC and "
                    "PrintGCTimeStamps. ZGC, C4 and Epsilon write the unified one."},
        {.name = "UseGCLogFileRotation",
         .field = on_off<&Config::use_gc_log_file_rotation>(),
         .meaning = "Rotate that file. It needs -Xloggc: and NumberOfGCLogFiles."},
        {.name = "NumberOfGCLogFiles",
         .field = field<&Config::number_of_gc_log_files>(count, 0, max_ratio),
         .meaning = "The number of files that the rotation keeps."},
        {.name = "GCLogFileSize",
         .field = field<&Config::gc_log_file_bytes>(size, 0, tb),
         .meaning = "The size at which it begins the next. One under 8k counts as 8k, but with 0 "
                    "it never does."},
        {.name = "PrintGC",
         .field = on_off<&Config::print_gc>(),
         .meaning = "Print a line for each collection in the format of JDK 8. For ZGC, C4 and "
                    "Epsilon it is -Xlog:gc."},
        {.name = "PrintGCDetails",
         .field = on_off<&Config::print_gc_details>(),
         .meaning = "The same, with each generation and phase. For ZGC, C4 and Epsilon it is "
                    "-Xlog:gc*."},
        {.name = "PrintGCTimeStamps",
         .field = on_off<&Config::print_gc_time_stamps>(),
         .used_by = copying_in_pauses(),
         .meaning = "Start those lines with the seconds since the heap was made."},
        {.name = "PrintGCDateStamps",
         .field = on_off<&Config::print_gc_date_stamps>(),
         .used_by = copying_in_pauses(),
         .meaning = "Start them with the date and time."},
        {.name = "PrintHeapAtGC",
         .field = on_off<&Config::print_heap_at_gc>(),
         .used_by = copying_in_pauses(),
         .meaning = "Print the generations before and after each young and full pause."},
        {.name = "PrintTenuringDistribution",
         .field = on_off<&Config::print_tenuring_distribution>(),
         .used_by = copying_in_pauses(),
         .meaning = "Print the tenuring threshold and the survivors' ages."},
        {.name = "PrintGCApplicationStoppedTime",
         .field = on_off<&Config::print_gc_application_stopped_time>(),
         .used_by = copying_in_pauses(),
         .meaning = "Print how long the threads were stopped, and how long stopping them took."},
        {.name = "PrintGCApplicationConcurrentTime",
         .field = on_off<&Config::print_gc_application_concurrent_time>(),
         .used_by = copying_in_pauses(),
         .meaning = "Print how long they ran between two pauses."},
        {.name = "PrintAdaptiveSizePolicy",
         .field = on_off<&Config::print_adaptive_size_policy>(),
         .used_by = {parallel, g1},
         .meaning = "Print how eden is resized, or what G1 predicted of a pause."},
        {.name = "PrintFlagsFinal",
         .field = on_off<&Config::print_flags_final>(),
         .meaning = "Print every flag's final value when the heap is made."},
        {.name = "PrintCommandLineFlags",
         .field = on_off<&Config::print_command_line_flags>(),
         .meaning = "Print the heap's sizes, its collector and the flags that it obeys, in one "
                    "line."},
        {.name = "IgnoreUnrecognizedVMOptions",
         .field = on_off<&Config::ignore_unrecognized_options>(),
         .meaning = "List unknown flags in the warning about ignored options, instead of refusing "
                    "them. A bad value is still an error."},
    };
}

} // namespace tenure::detail
