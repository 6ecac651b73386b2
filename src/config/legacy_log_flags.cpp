#include "config/legacy_log_flags.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

void settle_rotation(Config& config) {
    if (config.use_gc_log_file_rotation &&
        (config.log_gc_file.empty() || config.number_of_gc_log_files == 0)) {
        config.use_gc_log_file_rotation = false;
        config.warnings.emplace_back("the log is not rotated: -XX:+UseGCLogFileRotation needs "
                                     "-Xloggc:<path> and -XX:NumberOfGCLogFiles=<n>.");
    }
    if (config.gc_log_file_bytes != 0) {
        config.gc_log_file_bytes = std::max(config.gc_log_file_bytes, 8 * kb);
    }
}

void rotate_as_asked(const Config& config, LogSettings& log) {
    if (config.use_gc_log_file_rotation) {
        log.rotation = Rotation::jdk8;
        log.file_count = config.number_of_gc_log_files;
        log.file_bytes = config.gc_log_file_bytes;
    }
}

void log_in_unified_format(Config& config) {
    const std::string what = config.print_gc_details ? "gc*" : "gc";
    if (config.log_gc_file.empty()) {
        apply_xlog(what, config.logs);
        return;
    }
    apply_xlog(what + ":file=\"" + config.log_gc_file + '"', config.logs);
    rotate_as_asked(config, *std::ranges::find(config.logs, "file=" + config.log_gc_file,
                                               &LogSettings::output));
}

} // namespace

void settle_legacy_log_flags(const Settings& settings, Config& config) {
    const bool has_format = config.descriptor().has_legacy_format();
    const bool to_file = !config.log_gc_file.empty();
    settle_rotation(config);
    config.print_gc = config.print_gc || config.print_gc_details || to_file;
    if (to_file && settings.find("PrintGCTimeStamps") == nullptr) {
        config.print_gc_time_stamps = true;
    }
    // Beside a flag of JDK 8, -verbose:gc means what it did there, or each pause would be in the
    // output twice.
    if (config.verbose_gc &&
        (config.print_gc || config.has_legacy_log() ||
         (has_format && (config.print_gc_time_stamps || config.print_gc_date_stamps)))) {
        config.print_gc = true;
    } else if (config.verbose_gc) {
        apply_xlog("gc", config.logs);
    }
    if (config.g1_print_heap_regions && config.collector == Collector::g1) {
        apply_xlog("gc+region=trace", config.logs);
    }
    if (config.print_gc && !has_format) {
        log_in_unified_format(config);
    }
}

LogSettings legacy_log_output(const Config& config) {
    LogSettings log{config.log_gc_file.empty() ? "stdout" : "file=" + config.log_gc_file};
    log.file_bytes = 0;
    rotate_as_asked(config, log);
    return log;
}

} // namespace tenure::detail
