#include "observe/legacy_log.hpp"

#include "config/flag_text.hpp"
#include "config/legacy_log_flags.hpp"
#include "os/output.hpp"

namespace tenure::detail {
namespace {

/// By this line, at the top of each file, parsers know the collector and the format.
std::string heading_of(const Config& config) {
    if (config.log_gc_file.empty()) {
        return {};
    }
    std::string text = os::text("CommandLine flags: -XX:InitialHeapSize=%zu -XX:MaxHeapSize=%zu ",
                                config.initial_heap_bytes, config.max_heap_bytes);
    for (const Flag& flag : flag_table()) {
        if (flag.name.starts_with("Print") && flag.field.read(config) == 1.0) {
            text += syntax_of(flag) + ' ';
        }
    }
    return text + syntax_of(flag_of(config.collector)) + " \n";
}

} // namespace

LegacyLog::LegacyLog(const Config& config, Duration uptime)
    : config_{config}, file_{legacy_log_output(config), heading_of(config)}, text_{config, uptime},
      dialect_{config.descriptor().dialect == LogDialect::regions
                   ? make_legacy_regions(config, text_)
                   : make_legacy_generations(config, text_)} {}

void LegacyLog::on_event(const HeapEvent& event) {
    std::string text;
    if (event.kind == Event::Kind::pause) {
        const Event first = first_of_stop_.value_or(event);
        if (!first_of_stop_ && config_.print_gc_application_concurrent_time) {
            text = text_.stamp(event.start) +
                   "Application time: " + seconds_text(event.start - last_stop_end_, 7) +
                   " seconds\n";
        }
        const bool shows_heap =
            config_.print_heap_at_gc && event.generation != Event::Generation::old;
        text += shows_heap ? heap_.around(event, pause_text(event)) : pause_text(event);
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
