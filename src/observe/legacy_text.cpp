#include "observe/legacy_text.hpp"

#include "observe/generation_names.hpp"

namespace tenure::detail {

std::string LegacyText::stamp(Duration uptime) {
    clock_.advance_to(uptime);
    return (config_.print_gc_date_stamps ? iso_text(clock_.time()) + ": " : "") +
           (config_.print_gc_time_stamps ? seconds_text(clock_.uptime()) + ": " : "");
}

std::string LegacyText::change(std::size_t before, HeapUse::Space after) {
    return os::text("%zuK->%zuK(%zuK)", before / kib, after.used / kib, after.capacity / kib);
}

std::string LegacyText::heap_change(const Event& event) {
    return change(event.used_before, {event.used_after, heap_capacity(event)});
}

std::string LegacyText::secs(Duration duration) {
    return ", " + seconds_text(duration, 7) + " secs]";
}

std::string LegacyText::metaspace(const Event& event) {
    const std::size_t after = event.after.metaspace_bytes;
    return ", [Metaspace: " + change(event.before.metaspace_bytes, {after, after}) + "]";
}

std::string LegacyText::times(const Event& event) const {
    if (!config_.print_gc_details) {
        return "\n";
    }
    return " [Times: user=" + seconds_text(event.user_time, 2) +
           " sys=" + seconds_text(event.system_time, 2) +
           ", real=" + seconds_text(event.duration, 2) + " secs] \n";
}

std::string LegacyText::ages_text(const Event& event) const {
    if (!config_.print_tenuring_distribution) {
        return {};
    }
    std::string text = os::text("\nDesired survivor size %zu bytes, new threshold %u (max %u)\n",
                                config_.desired_survivor_bytes(event.after.survivor.capacity),
                                event.ages.tenuring_threshold, config_.max_tenuring_threshold);
    // HotSpot prints no ages in that dialect, and parsers do not expect them.
    if (dialect_ != LogDialect::adaptive_generations) {
        for (const std::string& row : age_rows(event.ages)) {
            text += row + '\n';
        }
    }
    return text;
}

std::string LegacyText::sizing_text(const Event& event) const {
    if (!config_.print_adaptive_size_policy) {
        return {};
    }
    const std::string now = seconds_text(event.start + event.duration);
    if (dialect_ == LogDialect::regions) {
        return os::text(
            " %s: [G1Ergonomics (CSet Construction) finish choosing CSet, eden: %zu "
            "regions, survivors: %zu regions, predicted pause time: %s ms, target pause "
            "time: %u.00 ms]\n",
            now.c_str(), event.before.eden.used / config_.region_bytes,
            event.before.survivor.used / config_.region_bytes,
            millis_text(event.predicted, 2).c_str(), config_.pause_goal_millis());
    }
    if (dialect_ != LogDialect::adaptive_generations) {
        return {};
    }
    return os::text("AdaptiveSizeStart: %s collection: %lu \n"
                    "PSAdaptiveSizePolicy::compute_eden_space_size: old_eden_size: %zu "
                    "desired_eden_size: %zu\nAdaptiveSizeStop: collection: %lu \n",
                    now.c_str(), event.id + 1, event.before.eden.capacity,
                    event.after.eden.capacity, event.id + 1);
}

} // namespace tenure::detail
