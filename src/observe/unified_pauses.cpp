#include "observe/unified_pauses.hpp"

#include "observe/generation_names.hpp"
#include "os/output.hpp"

namespace tenure::detail {
namespace {

std::string change_text(HeapUse::Space before, HeapUse::Space after) {
    return os::text("%zuK(%zuK)->%zuK(%zuK)", before.used / kib, before.capacity / kib,
                    after.used / kib, after.capacity / kib);
}

} // namespace

void UnifiedPauses::write(const HeapEvent& event) {
    const bool regions = dialect_ == LogDialect::regions;
    const bool young = event.generation == Event::Generation::young;
    const bool moved = event.generation != Event::Generation::old;
    output_.at(event.start);
    output_.line(event, "gc,start", title_of(event));
    if (moved && (regions || (young && dialect_ == LogDialect::swept_generations))) {
        const unsigned workers = config_.has_parallel_young() ? config_.parallel_gc_threads : 1;
        output_.line(event, "gc,task",
                     os::text("Using %u workers of %u for %s", workers, config_.parallel_gc_threads,
                              young ? "evacuation" : "full compaction"));
    }
    if (moved) {
        write_steps(event);
    }
    output_.at(event.start + event.duration);
    if (young) {
        write_ages(event);
    }
    if (moved) {
        regions ? write_regions(event) : write_generations(event);
        output_.line(event, "gc,metaspace",
                     "Metaspace: " +
                         change_text({event.before.metaspace_bytes, event.before.metaspace_bytes},
                                     {event.after.metaspace_bytes, event.after.metaspace_bytes}));
    }
    output_.line(
        event, "gc",
        os::text("%s%s %zuM->%zuM(%zuM) %sms", title_of(event).c_str(),
                 regions && event.evacuation_failed ? " (Evacuation Failure: Allocation)" : "",
                 event.used_before / mib, event.used_after / mib, event.committed_bytes / mib,
                 millis_text(event.duration).c_str()));
    output_.cpu_line(event);
}

void UnifiedPauses::write_steps(const HeapEvent& event) {
    const auto took = [&](Step step) { return event.step_times.of(step); };
    if (event.generation == Event::Generation::whole) {
        Duration at = event.start + event.time_to_stop;
        const auto& names = config_.descriptor().log_names.full_steps;
        for (const auto& [step, name] :
             {std::pair{Step::mark, names[0]}, {Step::plan, names[1]}, {Step::compact, names[2]}}) {
            // A heap that never moves its objects only marks.
            if (step != Step::mark && took(step) == Duration{}) {
                continue;
            }
            output_.line(event, "gc,phases,start", name);
            output_.at(at += took(step));
            output_.line(event, "gc,phases", name + (" " + millis_text(took(step))) + "ms");
        }
    } else if (dialect_ == LogDialect::regions) {
        output_.at(event.start + event.duration);
        Duration rest = event.duration;
        const auto part = [&](const char* name, Duration duration) {
            output_.line(event, "gc,phases",
                         os::text("  %s: %sms", name, millis_text(duration, 2).c_str()));
            rest -= duration;
        };
        part("Pre Evacuate Collection Set", took(Step::prepare));
        part("Merge Heap Roots", took(Step::merge_remembered_sets));
        part("Evacuate Collection Set", took(Step::copy));
        part("Post Evacuate Collection Set",
             took(Step::process_references) + took(Step::free_regions));
        part("Other", rest);
    }
}

void UnifiedPauses::write_ages(const HeapEvent& event) {
    const unsigned threshold = event.ages.tenuring_threshold;
    const unsigned most = config_.max_tenuring_threshold;
    output_.line(event, "gc,age",
                 os::text("Desired survivor size %zu bytes, new threshold %u (max threshold %u)",
                          config_.desired_survivor_bytes(event.after.survivor.capacity), threshold,
                          most),
                 LogLevel::debug);
    output_.line(event, "gc,age",
                 os::text("Age table with threshold %u (max threshold %u)", threshold, most),
                 LogLevel::trace);
    for (const std::string& row : age_rows(event.ages)) {
        output_.line(event, "gc,age", row, LogLevel::trace);
    }
    if (event.predicted != Duration{}) {
        output_.line(event, "gc,ergo",
                     os::text("Predicted pause time: %sms, target pause time: %u.00ms",
                              millis_text(event.predicted, 2).c_str(), config_.pause_goal_millis()),
                     LogLevel::debug);
    }
}

void UnifiedPauses::write_generations(const HeapEvent& event) {
    const LogNames& names = config_.descriptor().log_names;
    output_.line(event, "gc,heap",
                 os::text("%s: %s Eden: %s From: %s", names.young,
                          change_text(young_of(event.before), young_of(event.after)).c_str(),
                          change_text(event.before.eden, event.after.eden).c_str(),
                          change_text(event.before.survivor, event.after.survivor).c_str()));
    output_.line(event, "gc,heap",
                 names.old + (": " + change_text(event.before.old, event.after.old)));
}

void UnifiedPauses::write_regions(const HeapEvent& event) {
    const auto regions = [&](std::size_t bytes) {
        return (bytes + config_.region_bytes - 1) / config_.region_bytes;
    };
    // What is left in eden is a few pinned objects, around which it is filled again.
    output_.line(event, "gc,heap",
                 os::text("Eden regions: %zu->%zu(%zu)", regions(event.before.eden.used),
                          event.after.eden.used / config_.region_bytes,
                          regions(event.after.eden.capacity)));
    output_.line(event, "gc,heap",
                 os::text("Survivor regions: %zu->%zu(%zu)", regions(event.before.survivor.used),
                          regions(event.after.survivor.used),
                          regions(event.after.survivor.capacity)));
    output_.line(event, "gc,heap",
                 os::text("Old regions: %zu->%zu", regions(event.before.old_region_bytes),
                          regions(event.after.old_region_bytes)));
    output_.line(event, "gc,heap",
                 os::text("Humongous regions: %zu->%zu", regions(event.before.humongous_bytes),
                          regions(event.after.humongous_bytes)));
}

} // namespace tenure::detail
