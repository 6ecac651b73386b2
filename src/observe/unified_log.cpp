#include "observe/unified_log.hpp"

#include "config/flag_table.hpp"
#include "os/address.hpp"
#include "os/output.hpp"

#include <algorithm>
#include <pthread.h>

namespace tenure::detail {
namespace {

/// The thread that stalled is the one that reports it.
std::string own_thread_name() {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    std::ranges::replace_if(
        name, [](char letter) { return letter > 0 && letter < ' '; }, '?');
    return name.data();
}

std::string size_text(std::size_t bytes) {
    return bytes % mib == 0 ? std::to_string(bytes / mib) + "M" : std::to_string(bytes / kib) + "K";
}

} // namespace

std::string title_of(const Event& event) {
    return std::string{event.name} +
           (event.cause.empty() ? "" : " (" + std::string{event.cause} + ")");
}

UnifiedLog::UnifiedLog(const Config& config, Duration uptime)
    : config_{config}, output_{config.logs, uptime} {
    output_.at(uptime);
    write_settings();
    output_.flush();
}

void UnifiedLog::write_settings() {
    // Log parsers know these two by their long names.
    std::string name{flag_of(config_.collector).collector_name};
    name = config_.collector == Collector::zgc ? "The Z Garbage Collector" : name;
    name = config_.collector == Collector::cms ? "Concurrent Mark Sweep" : name;
    output_.line("gc", "Using " + name);

    const auto setting = [&](const std::string& text) { output_.line("gc,init", text); };
    setting(os::text("CPUs: %u total, %u available", std::thread::hardware_concurrency(),
                     config_.active_processor_count));
    setting(os::text("Memory: %zuM", config_.usable_memory / mib));
    const std::string heap = config_.moves_concurrently() ? "" : "Heap ";
    if (config_.collector == Collector::g1) {
        setting("Heap Region Size: " + size_text(config_.region_bytes));
    }
    setting(heap + "Min Capacity: " + size_text(config_.min_heap_bytes));
    setting(heap + "Initial Capacity: " + size_text(config_.initial_heap_bytes));
    setting(heap + "Max Capacity: " + size_text(config_.max_heap_bytes));
    setting(config_.always_pre_touch ? "Pre-touch: Enabled" : "Pre-touch: Disabled");
    if (config_.collector != Collector::serial && !config_.moves_concurrently()) {
        setting(os::text("Parallel Workers: %u", config_.parallel_gc_threads));
    }
    if (config_.collector != Collector::serial && config_.collector != Collector::parallel) {
        setting(os::text("Concurrent Workers: %u", config_.concurrent_threads()));
    }
}

void UnifiedLog::line(const Event& event, std::string_view tags, const std::string& message,
                      LogLevel level) {
    output_.line(tags, "GC(" + std::to_string(event.id) + ") " + message, level);
}

void UnifiedLog::on_event(const Event& event) {
    if (event.kind == Event::Kind::region) {
        output_.line("gc,region",
                     os::text("G1HR %s(%s) #%lu", event.name == "FREE" ? "CLEANUP" : "ALLOC",
                              std::string{event.name}.c_str(), event.id),
                     LogLevel::trace);
    } else if (event.kind == Event::Kind::unloading) {
        output_.at(event.start + event.duration);
        const std::string text =
            os::text("Unloaded %lu types, Metaspace: %zuK->%zuK", event.id,
                     event.before.metaspace_bytes / kib, event.after.metaspace_bytes / kib);
        output_.line("class,unload", text);
        output_.line("gc,metaspace", text);
    } else if (config_.moves_concurrently()) {
        write_like_zgc(event);
    } else if (event.kind == Event::Kind::pause) {
        write_pause(event);
    } else {
        write_cycle(event);
    }
    if (event.kind == Event::Kind::pause) {
        write_stop(event);
    }
    output_.flush();
}

void UnifiedLog::write_stop(const Event& event) {
    const Event first = std::exchange(first_of_stop_, {}).value_or(event);
    if (!event.ends_stop) {
        first_of_stop_ = first;
        return;
    }
    const Duration end = event.start + event.duration;
    const auto nanos = [](Duration duration) { return static_cast<long>(duration.count()); };
    output_.line("safepoint",
                 os::text("Safepoint \"%s\", Time since last: %ld ns, Reaching safepoint: %ld ns, "
                          "At safepoint: %ld ns, Total: %ld ns",
                          std::string{first.name}.c_str(),
                          nanos(first.start - std::exchange(last_stop_end_, end)),
                          nanos(first.time_to_stop), nanos(end - first.start - first.time_to_stop),
                          nanos(end - first.start)));
}

// As in HotSpot, the plain level has G1's cycles and CMS's phases.
void UnifiedLog::write_cycle(const Event& event) {
    using enum Event::Kind;
    const bool g1 = config_.collector == Collector::g1;
    const bool is_phase = event.kind == phase || event.kind == phase_start;
    if (!g1 && !is_phase) {
        return;
    }
    const bool ended = event.kind == phase || event.kind == cycle;
    output_.at(event.start + event.duration);
    line(event, g1 && is_phase ? "gc,marking" : "gc",
         std::string{event.name} + (ended ? " " + millis_text(event.duration) + "ms" : ""));
    if (!g1 && event.name == "Concurrent Reset" && ended) {
        line(event, "gc,heap",
             os::text("Old: %zuK->%zuK(%zuK)", old_before_sweep_ / kib, event.after.old.used / kib,
                      event.after.old.capacity / kib));
    } else if (event.name == "Concurrent Sweep") {
        old_before_sweep_ = event.before.old.used;
    }
}

void UnifiedLog::write_like_zgc(const Event& event) {
    using enum Event::Kind;
    output_.at(event.start + event.duration);
    const auto share = [&](std::size_t bytes) {
        return os::text("%zuM(%zu%%)", bytes / mib, 100 * bytes / config_.max_heap_bytes);
    };
    const std::string change = " " + share(event.used_before) + "->" + share(event.used_after) +
                               " " + seconds_text(event.duration) + "s";
    const std::string millis = " " + millis_text(event.duration) + "ms";
    const char* const young = major_id_ == event.id ? "Y: " : "y: ";
    const std::string part =
        (event.generation == Event::Generation::old ? "O: " : young) + std::string{event.name};

    if (event.kind == cycle_start) {
        major_id_ = event.generation == Event::Generation::whole ? event.id : major_id_;
        line(event, "gc", title_of(event));
    } else if (event.kind == cycle) {
        line(event, "gc", title_of(event) + change);
    } else if (event.kind == stall) {
        output_.line("gc", "Allocation Stall (" + own_thread_name() + ")" + millis);
        longest_stall_ = std::max(longest_stall_, event.duration);
    } else if (event.kind == checkpoint) {
        line(event, "gc",
             title_of(event) + millis + ", Longest Stall " +
                 millis_text(std::exchange(longest_stall_, {})) + "ms");
    } else if (event.kind == phase_start) {
        line(event, "gc,phases", part);
    } else {
        line(event, "gc,phases", part + (event.name.ends_with("Generation") ? change : millis));
    }
}

} // namespace tenure::detail
