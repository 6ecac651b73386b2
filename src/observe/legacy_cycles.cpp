#include "observe/generation_names.hpp"
#include "observe/legacy_log.hpp"

#include <algorithm>

// The lines that only CMS and G1 have in the format of JDK 8.

namespace tenure::detail {
namespace {

/// "Concurrent Abortable Preclean" becomes "concurrent-abortable-preclean".
std::string hyphenated(std::string_view name) {
    std::string text{name};
    std::ranges::transform(text, text.begin(), [](char letter) {
        return letter == ' ' ? '-' : static_cast<char>(letter | 0x20);
    });
    return text;
}

std::string occupancy(HeapUse::Space space) {
    return os::text("%zuK(%zuK)", space.used / kib, space.capacity / kib);
}

/// G1's way, such as 16384.0K or 0.0B.
std::string with_unit(std::size_t bytes) {
    return bytes < kib ? std::to_string(bytes) + ".0B"
                       : os::text("%zu.%zuK", bytes / kib, bytes % kib * 10 / kib);
}

std::string g1_change(HeapUse::Space before, HeapUse::Space after) {
    return with_unit(before.used) + "(" + with_unit(before.capacity) + ")->" +
           with_unit(after.used) + "(" + with_unit(after.capacity) + ")";
}

std::string g1_sizes(const Event& event) {
    const std::size_t capacity = heap_capacity(event);
    return "   [Eden: " + g1_change(event.before.eden, event.after.eden) +
           " Survivors: " + with_unit(event.before.survivor.used) + "->" +
           with_unit(event.after.survivor.used) + " Heap: " +
           g1_change({event.used_before, std::max(capacity, event.used_before)},
                     {event.used_after, capacity}) +
           "]";
}

} // namespace

std::string LegacyLog::cms_pause_text(const Event& event) {
    const bool initial = event.name == "Pause Initial Mark";
    std::string text =
        stamp(event.start) + (initial ? "[GC (CMS Initial Mark) " : "[GC (CMS Final Remark) ");
    if (config_.print_gc_details && !initial) {
        const HeapUse::Space young = young_of(event.before);
        text += os::text("[YG occupancy: %zu K (%zu K)]", young.used / kib, young.capacity / kib);
        text += stamp(event.start) + "[Rescan (parallel) " + secs(event.steps[0].duration);
        text += stamp(event.start + event.steps[0].duration) + "[weak refs processing" +
                secs(event.steps[1].duration);
    }
    if (config_.print_gc_details) {
        text += (initial ? "[1 CMS-initial-mark: " : "[1 CMS-remark: ") +
                occupancy(event.after.old) + "]";
    }
    return text + " " + occupancy({event.used_after, heap_capacity(event)}) + secs(event.duration) +
           times(event);
}

std::string LegacyLog::cms_phase_text(const Event& event) {
    if (!config_.print_gc_details) {
        return {};
    }
    const std::string start =
        stamp(event.start + event.duration) + "[CMS-" + hyphenated(event.name);
    if (event.kind == Event::Kind::phase_start) {
        return start + "-start]\n";
    }
    return start + ": " + seconds_text(event.thread_time) + "/" + seconds_text(event.duration) +
           " secs]" + times(event);
}

std::string LegacyLog::g1_details_text(const Event& event) const {
    const auto millis = [&](std::size_t step) {
        return millis_text(event.steps.at(step).duration, 1);
    };
    const Duration parallel = event.steps[1].duration + event.steps[2].duration;
    return os::text("   [Parallel Time: %s ms, GC Workers: %u]\n"
                    "   [Other: %s ms]\n"
                    "      [Choose CSet: %s ms]\n"
                    "      [Ref Proc: %s ms]\n"
                    "      [Free CSet: %s ms]\n",
                    millis_text(parallel, 1).c_str(), config_.parallel_gc_threads,
                    millis_text(event.duration - parallel, 1).c_str(), millis(0).c_str(),
                    millis(3).c_str(), millis(4).c_str()) +
           g1_sizes(event) + "\n" + times(event);
}

std::string LegacyLog::g1_pause_text(const Event& event) {
    const bool details = config_.print_gc_details;
    const std::string start = stamp(event.start);
    const std::string end = secs(event.duration) + "\n";
    if (event.generation == Event::Generation::whole) {
        const std::string_view cause =
            event.cause == "G1 Compaction Pause" ? "Allocation Failure" : event.cause;
        return start + "[Full GC (" + std::string{cause} + ")  " + heap_change(event) + end +
               (details ? g1_sizes(event) + metaspace(event) + "\n" + times(event) : "");
    }
    if (event.name == "Pause Cleanup") {
        return start + "[GC cleanup " + heap_change(event) + end + (details ? times(event) : "");
    }
    if (event.name == "Pause Remark") {
        if (!details) {
            return start + "[GC remark" + end;
        }
        std::string text =
            start + "[GC remark " + start + "[Finalize Marking" + secs(event.steps[0].duration);
        text += " " + stamp(event.start + event.steps[0].duration) + "[GC ref-proc" +
                secs(event.steps[1].duration);
        return text + end + times(event);
    }
    const std::string head = start + "[GC pause (" + std::string{event.cause} + ") " +
                             (event.name.ends_with("(Mixed)") ? "(mixed)" : "(young)") +
                             (event.name.ends_with("(Concurrent Start)") ? " (initial-mark)" : "") +
                             ages_text(event) + sizing_text(event);
    if (!details) {
        return head + (event.evacuation_failed ? "-- " : " ") + heap_change(event) + end;
    }
    return head + (event.evacuation_failed ? " (to-space exhausted)" : "") + end +
           g1_details_text(event);
}

// The format has no lines for the scrub and the rebuild.
std::string LegacyLog::g1_phase_text(const Event& event) {
    const char* name = nullptr;
    if (event.name == "Concurrent Scan Root Regions") {
        name = "root-region-scan";
    } else if (event.name == "Concurrent Mark") {
        name = "mark";
    } else {
        return {};
    }
    const std::string start = stamp(event.start + event.duration) + "[GC concurrent-" + name;
    return event.kind == Event::Kind::phase ? start + "-end" + secs(event.duration) + "\n"
                                            : start + "-start]\n";
}

} // namespace tenure::detail
