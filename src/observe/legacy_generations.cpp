// The format of JDK 8, in the dialects that have generations.
#include "observe/generation_names.hpp"
#include "observe/legacy_text.hpp"

#include <utility>

namespace tenure::detail {
namespace {

class LegacyGenerations final : public LegacyDialect {
public:
    LegacyGenerations(const Config& config, LegacyText& text) : config_{config}, text_{text} {}

    std::string pause_text(const HeapEvent& event) override;
    std::string phase_text(const HeapEvent& event) override;

private:
    std::string young_text(const HeapEvent& event);
    std::string full_text(const HeapEvent& event);
    std::string cycle_pause_text(const HeapEvent& event);

    const Config& config_;
    LegacyText& text_;
    const LogDialect dialect_ = config_.descriptor().dialect;
    const LogNames& names_ = config_.descriptor().log_names;
    std::optional<Event> failed_promotion_; ///< it is printed with the full pause that follows
};

const char* phase_name(Activity activity) {
    switch (activity) {
    case Activity::preclean:
        return "preclean";
    case Activity::abortable_preclean:
        return "abortable-preclean";
    case Activity::sweep:
        return "sweep";
    case Activity::reset:
        return "reset";
    default:
        return "mark";
    }
}

std::string occupancy(HeapUse::Space space) {
    return os::text("%zuK(%zuK)", space.used / kib, space.capacity / kib);
}

std::string LegacyGenerations::pause_text(const HeapEvent& event) {
    if (event.generation != Event::Generation::young) {
        return event.generation == Event::Generation::old ? cycle_pause_text(event)
                                                          : full_text(event);
    }
    if (event.evacuation_failed && dialect_ == LogDialect::swept_generations &&
        config_.print_gc_details) {
        failed_promotion_ = event;
        return {};
    }
    return young_text(event);
}

std::string LegacyGenerations::young_text(const HeapEvent& event) {
    const bool adaptive = dialect_ == LogDialect::adaptive_generations;
    std::string text = text_.stamp(event.start) + "[GC (" + std::string{event.cause} + ") ";
    const std::string extras = text_.young_extras(event);
    const std::string young =
        LegacyText::change(young_of(event.before).used, young_of(event.after));
    if (!config_.print_gc_details) {
        text += extras;
    } else if (adaptive) {
        text += extras + (event.evacuation_failed ? "--" : "") + "[" + names_.young + ": " + young +
                "]";
    } else {
        text += text_.stamp(event.start + event.time_to_stop) + "[" + names_.young +
                (event.evacuation_failed ? " (promotion failed) " : "") + extras + ": " + young +
                LegacyText::secs(event.duration - event.time_to_stop);
    }
    return text + " " + LegacyText::heap_change(event) + LegacyText::secs(event.duration) +
           text_.times(event);
}

std::string LegacyGenerations::full_text(const HeapEvent& event) {
    Event whole = event;
    std::string text;
    if (const std::optional<Event> young = std::exchange(failed_promotion_, {})) {
        text = text_.stamp(young->start) + "[GC (" + std::string{young->cause} + ") ";
        text += text_.stamp(young->start) + "[" + names_.young + " (promotion failed): " +
                LegacyText::change(young_of(young->before).used, young_of(young->after)) +
                LegacyText::secs(young->duration);
        whole.used_before = young->used_before;
        whole.duration += young->duration;
        whole.user_time += young->user_time;
        whole.system_time += young->system_time;
    }
    // With details, the format has its own place for this cause.
    const bool overtaken =
        event.reason == Cause::concurrent_mode_failure && config_.print_gc_details;
    if (text.empty()) {
        text = text_.stamp(event.start) + "[Full GC (" +
               std::string{overtaken ? text_of(Cause::allocation_failure) : event.cause} + ") ";
    }
    if (!config_.print_gc_details) {
        return text + " " + LegacyText::heap_change(event) + LegacyText::secs(event.duration) +
               text_.times(event);
    }
    const std::string old = LegacyText::change(event.before.old.used, event.after.old);
    if (dialect_ == LogDialect::adaptive_generations) {
        text += std::string{"["} + names_.young + ": " +
                LegacyText::change(young_of(event.before).used, young_of(event.after)) + "] [" +
                names_.old + ": " + old + "]";
    } else {
        text += text_.stamp(event.start + event.time_to_stop) + "[" + names_.old +
                (overtaken ? " (concurrent mode failure): " : ": ") + old +
                LegacyText::secs(event.duration - event.time_to_stop);
    }
    return text + " " + LegacyText::heap_change(whole) + LegacyText::metaspace(event) +
           LegacyText::secs(whole.duration) + text_.times(whole);
}

std::string LegacyGenerations::cycle_pause_text(const HeapEvent& event) {
    const bool initial = event.activity == Activity::pause_initial_mark;
    std::string text = text_.stamp(event.start) +
                       (initial ? "[GC (CMS Initial Mark) " : "[GC (CMS Final Remark) ");
    if (config_.print_gc_details && !initial) {
        const HeapUse::Space young = young_of(event.before);
        text += os::text("[YG occupancy: %zu K (%zu K)]", young.used / kib, young.capacity / kib);
        text += text_.stamp(event.start) + "[Rescan (parallel) " +
                LegacyText::secs(event.step_times.of(Step::mark));
        text += text_.stamp(event.start + event.step_times.of(Step::mark)) +
                "[weak refs processing" +
                LegacyText::secs(event.step_times.of(Step::process_references));
    }
    if (config_.print_gc_details) {
        text += (initial ? "[1 CMS-initial-mark: " : "[1 CMS-remark: ") +
                occupancy(event.after.old) + "]";
    }
    return text + " " + occupancy({event.used_after, heap_capacity(event)}) +
           LegacyText::secs(event.duration) + text_.times(event);
}

std::string LegacyGenerations::phase_text(const HeapEvent& event) {
    if (!config_.print_gc_details) {
        return {};
    }
    const std::string start =
        text_.stamp(event.start + event.duration) + "[CMS-concurrent-" + phase_name(event.activity);
    if (event.kind == Event::Kind::phase_start) {
        return start + "-start]\n";
    }
    return start + ": " + seconds_text(event.thread_time) + "/" + seconds_text(event.duration) +
           " secs]" + text_.times(event);
}

} // namespace

std::unique_ptr<LegacyDialect> make_legacy_generations(const Config& config, LegacyText& text) {
    return std::make_unique<LegacyGenerations>(config, text);
}

} // namespace tenure::detail
