#include "observe/unified_log.hpp"

#include "config/flag_text.hpp"
#include "os/address.hpp"
#include "os/output.hpp"

#include <thread>

namespace tenure::detail {
namespace {

std::string size_text(std::size_t bytes) {
    return bytes % mib == 0 ? std::to_string(bytes / mib) + "M" : std::to_string(bytes / kib) + "K";
}

/// GCToolKit takes the number for megabytes, whatever its unit. A fraction it passes over.
std::string region_size_text(std::size_t bytes) {
    return format_value(FlagKind::decimal, static_cast<FlagValue>(bytes) / mib) + "M";
}

} // namespace

UnifiedLog::UnifiedLog(const Config& config, Duration uptime)
    : config_{config}, output_{config.logs, uptime} {
    output_.at(uptime);
    write_settings();
    output_.flush();
}

void UnifiedLog::write_settings() {
    output_.line("gc", "Using " + std::string{config_.descriptor().long_name});

    const auto setting = [&](const std::string& text) { output_.line("gc,init", text); };
    setting(os::text("CPUs: %u total, %u available", std::thread::hardware_concurrency(),
                     config_.active_processor_count));
    setting(os::text("Memory: %zuM", config_.usable_memory / mib));
    const std::string heap = dialect_ == LogDialect::cycles ? "" : "Heap ";
    if (dialect_ == LogDialect::regions) {
        setting("Heap Region Size: " + region_size_text(config_.region_bytes));
    }
    setting(heap + "Min Capacity: " + size_text(config_.min_heap_bytes));
    setting(heap + "Initial Capacity: " + size_text(config_.initial_heap_bytes));
    setting(heap + "Max Capacity: " + size_text(config_.max_heap_bytes));
    setting(config_.always_pre_touch ? "Pre-touch: Enabled" : "Pre-touch: Disabled");
    if (dialect_ == LogDialect::settings_only) {
        return;
    }
    if (dialect_ != LogDialect::generations && dialect_ != LogDialect::cycles) {
        setting(os::text("Parallel Workers: %u", config_.parallel_gc_threads));
    }
    if (dialect_ != LogDialect::generations && dialect_ != LogDialect::adaptive_generations) {
        setting(os::text("Concurrent Workers: %u", config_.concurrent_threads()));
    }
}

void UnifiedLog::on_event(const HeapEvent& event) {
    if (event.kind == Event::Kind::region) {
        output_.line("gc,region",
                     os::text("G1HR %s(%s) #%lu",
                              event.activity == Activity::region_freed ? "CLEANUP" : "ALLOC",
                              std::string{event.name}.c_str(), event.id),
                     LogLevel::trace);
    } else if (event.kind == Event::Kind::unloading) {
        output_.at(event.start + event.duration);
        const std::string text =
            os::text("Unloaded %lu types, Metaspace: %zuK->%zuK", event.id,
                     event.before.metaspace_bytes / kib, event.after.metaspace_bytes / kib);
        output_.line("class,unload", text);
        output_.line("gc,metaspace", text);
    } else if (event.kind == Event::Kind::delays) {
        output_.at(event.start);
        output_.line("gc", os::text("%s Delays: %lu, Longest %sms, Total %sms",
                                    std::string{event.name}.c_str(), event.id,
                                    millis_text(event.longest).c_str(),
                                    millis_text(event.duration).c_str()));
    } else if (event.kind == Event::Kind::scopes) {
        output_.at(event.start);
        output_.line("gc", os::text("Scopes: %lu, Freed %zuK, Escaped %zuK", event.id,
                                    (event.used_before - event.used_after) / kib,
                                    event.used_after / kib));
    } else if (dialect_ == LogDialect::cycles) {
        cycles_.write_minor_or_major(event);
    } else if (event.kind == Event::Kind::pause) {
        pauses_.write(event);
    } else {
        cycles_.write_old_cycle(event);
    }
    if (event.kind == Event::Kind::pause) {
        write_stop(event);
    }
    output_.flush();
}

void UnifiedLog::note(Duration uptime, std::string_view tags, const std::string& message) {
    output_.at(uptime);
    output_.line(tags, message);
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

} // namespace tenure::detail
