#include "observe/legacy_log.hpp"

#include "config/flag_text.hpp"
#include "observe/generation_names.hpp"

namespace tenure::detail {
namespace {

LogSettings legacy_output(const Config& config) {
    LogSettings settings{config.log_gc_file.empty() ? "stdout" : "file=" + config.log_gc_file};
    settings.file_bytes = 0;
    return settings;
}

} // namespace

LegacyLog::LegacyLog(const Config& config, Duration uptime)
    : config_{config}, file_{legacy_output(config)}, clock_{uptime} {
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

std::string LegacyLog::stamp(Duration uptime) {
    clock_.advance_to(uptime);
    return (config_.print_gc_date_stamps ? iso_text(clock_.time()) + ": " : "") +
           (config_.print_gc_time_stamps ? seconds_text(clock_.uptime()) + ": " : "");
}

std::string LegacyLog::change(std::size_t before, HeapUse::Space after) {
    return os::text("%zuK->%zuK(%zuK)", before / kib, after.used / kib, after.capacity / kib);
}

std::string LegacyLog::heap_change(const Event& event) {
    return change(event.used_before, {event.used_after, heap_capacity(event)});
}

std::string LegacyLog::secs(Duration duration) {
    return ", " + seconds_text(duration, 7) + " secs]";
}

std::string LegacyLog::metaspace(const Event& event) {
    const std::size_t after = event.after.metaspace_bytes;
    return ", [Metaspace: " + change(event.before.metaspace_bytes, {after, after}) + "]";
}

std::string LegacyLog::times(const Event& event) const {
    if (!config_.print_gc_details) {
        return "\n";
    }
    return " [Times: user=" + seconds_text(event.user_time, 2) +
           " sys=" + seconds_text(event.system_time, 2) +
           ", real=" + seconds_text(event.duration, 2) + " secs] \n";
}

void LegacyLog::on_event(const Event& event) {
    std::string text;
    if (event.kind == Event::Kind::pause) {
        const Event first = first_of_stop_.value_or(event);
        if (!first_of_stop_ && config_.print_gc_application_concurrent_time) {
            text = stamp(event.start) +
                   "Application time: " + seconds_text(event.start - last_stop_end_, 7) +
                   " seconds\n";
        }
        text += pause_text(event);
        first_of_stop_ = event.ends_stop ? std::nullopt : std::optional{first};
        last_stop_end_ = event.start + event.duration;
        if (event.ends_stop && config_.print_gc_application_stopped_time) {
            text += stamp(last_stop_end_) +
                    "Total time for which application threads were stopped: " +
                    seconds_text(last_stop_end_ - first.start, 7) +
                    " seconds, Stopping threads took: " + seconds_text(first.time_to_stop, 7) +
                    " seconds\n";
        }
    } else if (config_.print_gc &&
               (event.kind == Event::Kind::phase || event.kind == Event::Kind::phase_start)) {
        text = config_.collector == Collector::g1 ? g1_phase_text(event) : cms_phase_text(event);
    }
    file_.write(text);
}

std::string LegacyLog::pause_text(const Event& event) {
    const bool young = event.generation == Event::Generation::young;
    if (!config_.print_gc) {
        const std::string extras = young ? ages_text(event) + sizing_text(event) : "";
        return extras.substr(extras.starts_with('\n') ? 1 : 0);
    }
    if (config_.collector == Collector::g1) {
        return g1_pause_text(event);
    }
    if (event.generation == Event::Generation::old) {
        return cms_pause_text(event);
    }
    if (young && event.evacuation_failed && config_.collector == Collector::cms &&
        config_.print_gc_details) {
        failed_promotion_ = event;
        return {};
    }
    return young ? young_text(event) : full_text(event);
}

std::string LegacyLog::ages_text(const Event& event) const {
    if (!config_.print_tenuring_distribution) {
        return {};
    }
    std::string text = os::text("\nDesired survivor size %zu bytes, new threshold %u (max %u)\n",
                                event.after.survivor.capacity / 2, event.ages.tenuring_threshold,
                                config_.max_tenuring_threshold);
    // HotSpot's Parallel prints no ages, and parsers do not expect them.
    if (config_.collector != Collector::parallel) {
        for (const std::string& row : age_rows(event.ages)) {
            text += row + '\n';
        }
    }
    return text;
}

std::string LegacyLog::sizing_text(const Event& event) const {
    if (!config_.print_adaptive_size_policy) {
        return {};
    }
    const std::string now = seconds_text(event.start + event.duration);
    if (config_.collector == Collector::g1) {
        return os::text(
            " %s: [G1Ergonomics (CSet Construction) finish choosing CSet, eden: %zu "
            "regions, survivors: %zu regions, predicted pause time: %s ms, target pause "
            "time: %u.00 ms]\n",
            now.c_str(), event.before.eden.used / config_.region_bytes,
            event.before.survivor.used / config_.region_bytes,
            millis_text(event.predicted, 2).c_str(), config_.g1_pause_goal_millis());
    }
    if (config_.collector != Collector::parallel) {
        return {};
    }
    return os::text("AdaptiveSizeStart: %s collection: %lu \n"
                    "PSAdaptiveSizePolicy::compute_eden_space_size: old_eden_size: %zu "
                    "desired_eden_size: %zu\nAdaptiveSizeStop: collection: %lu \n",
                    now.c_str(), event.id + 1, event.before.eden.capacity,
                    event.after.eden.capacity, event.id + 1);
}

std::string LegacyLog::young_text(const Event& event) {
    const bool parallel = config_.collector == Collector::parallel;
    std::string text = stamp(event.start) + "[GC (" + std::string{event.cause} + ") ";
    const std::string extras = ages_text(event) + sizing_text(event);
    const std::string young = change(young_of(event.before).used, young_of(event.after));
    if (!config_.print_gc_details) {
        text += extras;
    } else if (parallel) {
        text += extras + (event.evacuation_failed ? "--" : "") + "[PSYoungGen: " + young + "]";
    } else {
        text += stamp(event.start + event.time_to_stop) + "[" + names_of(config_.collector).young +
                (event.evacuation_failed ? " (promotion failed) " : "") + extras + ": " + young +
                secs(event.duration - event.time_to_stop);
    }
    return text + " " + heap_change(event) + secs(event.duration) + times(event);
}

std::string LegacyLog::full_text(const Event& event) {
    Event whole = event;
    std::string text;
    if (const std::optional<Event> young = std::exchange(failed_promotion_, {})) {
        text = stamp(young->start) + "[GC (" + std::string{young->cause} + ") ";
        text += stamp(young->start) + "[ParNew (promotion failed): " +
                change(young_of(young->before).used, young_of(young->after)) +
                secs(young->duration);
        whole.used_before = young->used_before;
        whole.duration += young->duration;
        whole.user_time += young->user_time;
        whole.system_time += young->system_time;
    }
    // With details, the format has its own place for this cause.
    const bool overtaken = event.cause == "Concurrent Mode Failure" && config_.print_gc_details;
    if (text.empty()) {
        text = stamp(event.start) + "[Full GC (" +
               std::string{overtaken ? "Allocation Failure" : event.cause} + ") ";
    }
    if (!config_.print_gc_details) {
        return text + " " + heap_change(event) + secs(event.duration) + times(event);
    }
    const std::string old = change(event.before.old.used, event.after.old);
    if (config_.collector == Collector::parallel) {
        text += "[PSYoungGen: " + change(young_of(event.before).used, young_of(event.after)) +
                "] [ParOldGen: " + old + "]";
    } else {
        text += stamp(event.start + event.time_to_stop) + "[" + names_of(config_.collector).old +
                (overtaken ? " (concurrent mode failure): " : ": ") + old +
                secs(event.duration - event.time_to_stop);
    }
    return text + " " + heap_change(whole) + metaspace(event) + secs(whole.duration) + times(whole);
}

} // namespace tenure::detail
