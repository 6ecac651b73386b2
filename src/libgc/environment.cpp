#include "libgc/environment.hpp"

#include "config/flag_text.hpp"
#include "libgc/client.hpp"
#include "os/output.hpp"

#include <tenure/errors.hpp>

#include <cstdlib>
#include <unistd.h>

namespace tenure::detail::libgc {

namespace {

constexpr auto obeyed_flags = std::to_array<std::string_view>({
    "UseConcMarkSweepGC",
    "UseParallelGC",
    "UseSerialGC",
    "InitialHeapSize",
    "MaxHeapSize",
    "MinHeapSize",
    "MaxRAM",
    "MaxRAMPercentage",
    "MaxRAMFraction",
    "MinRAMPercentage",
    "MinRAMFraction",
    "UseContainerSupport",
    "ActiveProcessorCount",
    "ParallelGCThreads",
    "ConcGCThreads",
    "UseTransparentHugePages",
    "DisableExplicitGC",
    "HeapProfilePath",
    "HeapProfileInterval",
    "StartAttachListener",
    "SafepointTimeoutDelay",
    "GCStressInterval",
    "UsePerfData",
    "PerfDisableSharedMem",
    "PrintFlagsFinal",
    "PrintCommandLineFlags",
    "IgnoreUnrecognizedVMOptions",
    "-Xlog:",
    "-verbose:gc",
    "-Xloggc:",
    "UseGCLogFileRotation",
    "NumberOfGCLogFiles",
    "GCLogFileSize",
    "PrintGC",
    "PrintGCDetails",
    "PrintGCTimeStamps",
    "PrintGCDateStamps",
    "PrintGCApplicationStoppedTime",
    "PrintGCApplicationConcurrentTime",
});

/// They tune or debug parts of Boehm's collector that this one does not have.
constexpr std::array unused_variables{
    "GC_FIND_LEAK",         "GC_FINDLEAK_DELAY_FREE", "GC_ABORT_ON_LEAK", "GC_DUMP_REGULARLY",
    "GC_COLLECT_AT_MALLOC", "GC_BACKTRACES",          "GC_TRACE",         "GC_PRINT_ADDRESS_MAP",
    "GC_PRINT_BACK_HEIGHT", "GC_LOOP_ON_ABORT",       "GC_RETRY_SIGNALS", "GC_IGNORE_GCJ_INFO",
    "GC_UNMAP_THRESHOLD",   "GC_USE_GETWRITEWATCH"};

bool is_set(const char* name) { return secure_getenv(name) != nullptr; }

/// A program that ran on Boehm's library with a bad value runs here too, with a warning.
std::optional<std::size_t> number_in(const char* name, FlagKind kind, std::size_t least = 1) {
    const char* const text = secure_getenv(name);
    if (text == nullptr) {
        return {};
    }
    const FlagValue most = kind == FlagKind::size ? 1024.0 * tb : 1'000'000;
    const std::optional<FlagValue> value = parse_value(kind, text);
    if (!value || *value < static_cast<FlagValue>(least) || *value > most) {
        os::warn(std::string{name} + "=" + quoted_text(text) + " is ignored: it takes a whole " +
                 (kind == FlagKind::size ? "number of bytes, or of k, m or g," : "number") +
                 " from " + std::to_string(least) + " to " + format_value(kind, most));
        return {};
    }
    return static_cast<std::size_t>(*value);
}

template <class T>
void read_count(const char* name, T& setting, std::size_t least = 1) {
    setting = static_cast<T>(number_in(name, FlagKind::count, least).value_or(setting));
}

void read_settings() {
    client.max_heap_bytes =
        number_in("GC_MAXIMUM_HEAP_SIZE", FlagKind::size).value_or(client.max_heap_bytes);
    read_count("GC_MARKERS", client.markers);
    read_count("GC_FREE_SPACE_DIVISOR", GC_free_space_divisor);
    read_count("GC_FULL_FREQUENCY", GC_full_freq, 0);
    read_count("GC_PAUSE_TIME_TARGET", GC_time_limit);
    read_count("GC_FORCE_UNMAP_ON_GCOLLECT", client.unmap_on_collect, 0);
    GC_dont_gc += is_set("GC_DONT_GC") ? 1 : 0;
    GC_all_interior_pointers |= is_set("GC_ALL_INTERIOR_POINTERS") ? 1 : 0;
    GC_use_entire_heap |= is_set("GC_USE_ENTIRE_HEAP") ? 1 : 0;
    client.asked_for_incremental |= is_set("GC_ENABLE_INCREMENTAL");
    for (const char* const name : unused_variables) {
        if (is_set(name)) {
            os::warn(std::string{name} + " has no effect on Tenure's libgc");
        }
    }
}

std::string default_flags() {
    // Boehm's heap has no limit, so a program that needs most of the memory must still get it.
    std::string flags = "-XX:MaxRAMPercentage=100";
    // A program that asks for one marker may need to have no thread but its own.
    flags += client.markers == 1                ? " -XX:+UseSerialGC"
             : is_set("GC_DISABLE_INCREMENTAL") ? " -XX:+UseParallelGC"
                                                : " -XX:+UseConcMarkSweepGC";
    constexpr std::size_t most_threads = 256;
    if (client.markers > 1) {
        flags += os::text(" -XX:ParallelGCThreads=%zu",
                          std::min<std::size_t>(client.markers, most_threads));
    }
    if (const auto processors = number_in("GC_NPROCS", FlagKind::count)) {
        flags += os::text(" -XX:ActiveProcessorCount=%zu", std::min(*processors, most_threads));
    }
    if (is_set("GC_PRINT_STATS") || is_set("GC_PRINT_VERBOSE_STATS")) {
        flags += is_set("GC_PRINT_VERBOSE_STATS") ? " -Xlog:gc*:" : " -Xlog:gc:";
        const char* const file = secure_getenv("GC_LOG_FILE");
        if (file != nullptr && std::string_view{file}.find('"') != std::string_view::npos) {
            throw OptionError{"GC_LOG_FILE cannot hold a double quote"};
        }
        flags += file == nullptr ? "stderr" : "file=\"" + std::string{file} + "\"::filecount=0";
    }
    return flags;
}

} // namespace

Config read_environment() {
    read_settings();
    Options options;
    options.flags = default_flags();
    Config config = resolve_config(options, FlagScope{"Tenure's libgc", obeyed_flags});
    if (config.min_heap_bytes == 0) {
        config.min_heap_bytes = std::min(
            number_in("GC_INITIAL_HEAP_SIZE", FlagKind::size).value_or(0), config.max_heap_bytes);
    }
    config.initial_heap_bytes = config.min_heap_bytes;
    for (const std::string& warning : config.warnings) {
        os::warn(warning);
    }
    os::write_all(STDOUT_FILENO, flags_to_print(config));
    return config;
}

} // namespace tenure::detail::libgc
