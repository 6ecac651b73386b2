#include "observe/legacy_log.hpp"

#include "config/flag_text.hpp"
#include "os/output.hpp"

namespace tenure::detail {
namespace {

LogSettings legacy_output(const Config& config) {
    LogSettings settings{config.log_gc_file.empty() ? "stdout" : "file=" + config.log_gc_file};
    settings.file_bytes = 0;
    return settings;
}

} // namespace

LegacyLog::LegacyLog(const Config& config, Duration uptime)
    : config_{config}, file_{legacy_output(config)}, text_{config, uptime},
      dialect_{config.descriptor().dialect == LogDialect::regions
                   ? make_legacy_regions(config, text_)
                   : make_legacy_generations(config, text_)} {
    if (!config.log_gc_file.empty()) {
        file_.write(command_line());
    }
}

std::string LegacyLog::command_line() const {
    std::string text = os::text("CommandLine flags: -XX:InitialHeapSize=%zu -XX:MaxHeapSize=%zu ",
                                config_.initial_heap_bytes, config_.max_heap_bytes);
    for (const Flag& flag : flag_table()) {
        if (flag.name.starts_with("Print") && flag.field.read(config_) == 1.0) {
            text += syntax_of(flag) + ' ';
        }
    }
    return text + syntax_of(flag_of(config_.collector)) + " \n";
}

void LegacyLog::on_event(const HeapEvent& event) {
    std::string text;
    if (event.kind == Event::Kind::pause) {
        const Event first = first_of_stop_.value_or(event);
        if (!first_of_stop_ && config_.print_gc_application_concurrent_time) {
            text = text_.stamp(event.start) +
                   "Application time: " + seconds_text(event.start - last_stop_end_, 7) +
                   " seconds\n";
        }
        text += pause_text(event);
        first_of_stop_ = event.ends_stop ? std::nullopt : std::optional{first};
        last_stop_end_ = event.start + event.duration;
        if (event.ends_stop && config_.print_gc_application_stopped_time) {
            text += text_.stamp(last_stop_end_) +
                    "Total time for which application threads were stopped: " +
                    seconds_text(last_stop_end_ - first.start, 7) +
                    " seconds, Stopping threads took: " + seconds_text(first.time_to_stop, 7) +
                    " seconds\n";
        }
    } else if (config_.print_gc &&
               (event.kind == Event::Kind::phase || event.kind == Event::Kind::phase_start)) {
        text = dialect_->phase_text(event);
    }
    file_.write(text);
}

std::string LegacyLog::pause_text(const HeapEvent& event) {
    if (config_.print_gc) {
        return dialect_->pause_text(event);
    }
    const std::string extras =
        event.generation == Event::Generation::young ? text_.young_extras(event) : "";
    return extras.substr(extras.starts_with('\n') ? 1 : 0);
}

} // namespace tenure::detail
