// The format of JDK 8, in the dialect of regions.
#include "observe/generation_names.hpp"
#include "observe/legacy_text.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

/// Such as 16384.0K or 0.0B.
std::string with_unit(std::size_t bytes) {
    return bytes < kib ? std::to_string(bytes) + ".0B"
                       : os::text("%zu.%zuK", bytes / kib, bytes % kib * 10 / kib);
}

std::string sized_change(HeapUse::Space before, HeapUse::Space after) {
    return with_unit(before.used) + "(" + with_unit(before.capacity) + ")->" +
           with_unit(after.used) + "(" + with_unit(after.capacity) + ")";
}

std::string region_sizes(const HeapEvent& event) {
    const std::size_t capacity = heap_capacity(event);
    return "   [Eden: " + sized_change(event.before.eden, event.after.eden) +
           " Survivors: " + with_unit(event.before.survivor.used) + "->" +
           with_unit(event.after.survivor.used) + " Heap: " +
           sized_change({event.used_before, std::max(capacity, event.used_before)},
                        {event.used_after, capacity}) +
           "]";
}

class LegacyRegions final : public LegacyDialect {
public:
    LegacyRegions(const Config& config, LegacyText& text) : config_{config}, text_{text} {}

    std::string pause_text(const HeapEvent& event) override;
    std::string phase_text(const HeapEvent& event) override;

private:
    [[nodiscard]] std::string details_text(const HeapEvent& event) const;

    const Config& config_;
    LegacyText& text_;
};

std::string LegacyRegions::details_text(const HeapEvent& event) const {
    const auto millis = [&](Step step) { return millis_text(event.step_times.of(step), 1); };
    const Duration parallel =
        event.step_times.of(Step::merge_remembered_sets) + event.step_times.of(Step::copy);
    return os::text("   [Parallel Time: %s ms, GC Workers: %u]\n"
                    "   [Other: %s ms]\n"
                    "      [Choose CSet: %s ms]\n"
                    "      [Ref Proc: %s ms]\n"
                    "      [Free CSet: %s ms]\n",
                    millis_text(parallel, 1).c_str(), config_.parallel_gc_threads,
                    millis_text(event.duration - parallel, 1).c_str(),
                    millis(Step::prepare).c_str(), millis(Step::process_references).c_str(),
                    millis(Step::free_regions).c_str()) +
           region_sizes(event) + "\n" + text_.times(event);
}

std::string LegacyRegions::pause_text(const HeapEvent& event) {
    const bool details = config_.print_gc_details;
    const std::string start = text_.stamp(event.start);
    const std::string end = LegacyText::secs(event.duration) + "\n";
    if (event.generation == Event::Generation::whole) {
        const std::string_view cause =
            text_of(event.reason == Cause::compaction ? Cause::allocation_failure : event.reason);
        return start + "[Full GC (" + std::string{cause} + ")  " + LegacyText::heap_change(event) +
               end +
               (details
                    ? region_sizes(event) + LegacyText::metaspace(event) + "\n" + text_.times(event)
                    : "");
    }
    if (event.activity == Activity::pause_cleanup) {
        return start + "[GC cleanup " + LegacyText::heap_change(event) + end +
               (details ? text_.times(event) : "");
    }
    if (event.activity == Activity::pause_remark) {
        if (!details) {
            return start + "[GC remark" + end;
        }
        std::string text = start + "[GC remark " + start + "[Finalize Marking" +
                           LegacyText::secs(event.step_times.of(Step::mark));
        text += ' ';
        text += text_.stamp(event.start + event.step_times.of(Step::mark)) + "[GC ref-proc" +
                LegacyText::secs(event.step_times.of(Step::process_references));
        // Types are unloaded after the cycle and not in this pause, but parsers require the part.
        text +=
            ' ' + text_.stamp(event.start + event.duration) + "[Unloading" + LegacyText::secs({});
        return text + end + text_.times(event);
    }
    const std::string head =
        start + "[GC pause (" + std::string{event.cause} + ") " +
        (event.activity == Activity::pause_young_mixed ? "(mixed)" : "(young)") +
        (event.activity == Activity::pause_young_concurrent_start ? " (initial-mark)" : "") +
        text_.young_extras(event);
    if (!details) {
        return head + (event.evacuation_failed ? "-- " : " ") + LegacyText::heap_change(event) +
               end;
    }
    return head + (event.evacuation_failed ? " (to-space exhausted)" : "") + end +
           details_text(event);
}

// The format has no lines for the scrub and the rebuild.
std::string LegacyRegions::phase_text(const HeapEvent& event) {
    const char* name = nullptr;
    if (event.activity == Activity::scan_root_regions) {
        name = "root-region-scan";
    } else if (event.activity == Activity::mark) {
        name = "mark";
    } else {
        return {};
    }
    const std::string start = text_.stamp(event.start + event.duration) + "[GC concurrent-" + name;
    return event.kind == Event::Kind::phase
               ? start + "-end" + LegacyText::secs(event.duration) + "\n"
               : start + "-start]\n";
}

} // namespace

std::unique_ptr<LegacyDialect> make_legacy_regions(const Config& config, LegacyText& text) {
    return std::make_unique<LegacyRegions>(config, text);
}

} // namespace tenure::detail
