#include "observe/gc_log.hpp"

#include "config/flag_table.hpp"
#include "os/address.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <pthread.h>
#include <string>
#include <unistd.h>

namespace tenure::detail {
namespace {

/// With three decimals and a point, whatever the locale.
std::string thousandths(std::int64_t value) {
    const std::string fraction = std::to_string(1000 + value % 1000);
    return std::to_string(value / 1000) + "." + fraction.substr(1);
}

std::string in_seconds(Duration duration) { return thousandths(duration.count() / 1'000'000); }
std::string in_millis(Duration duration) { return thousandths(duration.count() / 1'000); }

std::string title_of(const Event& event) {
    std::string title = "GC(" + std::to_string(event.id) + ") " + std::string{event.name};
    if (!event.cause.empty()) {
        title += " (" + std::string{event.cause} + ")";
    }
    return title;
}

} // namespace

GcLog::GcLog(const Config& config)
    : collector_{config.collector}, logs_collections_{config.log_gc}, max_bytes_{
                                                                          config.max_heap_bytes} {
    // Log parsers know these two by their long names.
    std::string name{flag_of(collector_).collector_name};
    name = collector_ == Collector::zgc ? "The Z Garbage Collector" : name;
    name = collector_ == Collector::cms ? "Concurrent Mark Sweep" : name;
    if (logs_collections_) {
        line("Using %s", name.c_str());
    }
}

void GcLog::write(const Event& event) {
    if (event.kind == Event::Kind::region) {
        line("G1HR %s(%s) #%llu", event.name == "FREE" ? "CLEANUP" : "ALLOC",
             std::string{event.name}.c_str(), static_cast<unsigned long long>(event.id));
    } else if (!logs_collections_) {
        return;
    } else if (collector_ == Collector::zgc || collector_ == Collector::c4) {
        write_like_zgc(event);
    } else {
        write_generational(event);
    }
}

// As in HotSpot, this level has G1's cycles and CMS's phases.
void GcLog::write_generational(const Event& event) const {
    using enum Event::Kind;
    const bool g1 = collector_ == Collector::g1;
    if (event.kind == pause) {
        line("%s%s %zuM->%zuM(%zuM) %sms", title_of(event).c_str(),
             g1 && event.evacuation_failed ? " (Evacuation Failure: Allocation)" : "",
             event.used_before / mib, event.used_after / mib, event.committed_bytes / mib,
             in_millis(event.duration).c_str());
    } else if (event.kind == (g1 ? cycle_start : phase_start)) {
        line("%s", title_of(event).c_str());
    } else if (event.kind == (g1 ? cycle : phase)) {
        line("%s %sms", title_of(event).c_str(), in_millis(event.duration).c_str());
    }
}

// As in HotSpot, the pauses of a cycle have no lines at this level.
void GcLog::write_like_zgc(const Event& event) {
    if (event.kind == Event::Kind::cycle_start) {
        line("%s", title_of(event).c_str());
    } else if (event.kind == Event::Kind::cycle) {
        line("%s %zuM(%zu%%)->%zuM(%zu%%) %ss", title_of(event).c_str(), event.used_before / mib,
             100 * event.used_before / max_bytes_, event.used_after / mib,
             100 * event.used_after / max_bytes_, in_seconds(event.duration).c_str());
    } else if (event.kind == Event::Kind::stall) {
        // The thread that stalled is the one that reports it.
        std::array<char, 16> thread{};
        pthread_getname_np(pthread_self(), thread.data(), thread.size());
        std::replace_if(
            thread.begin(), thread.end(), [](char c) { return c > 0 && c < ' '; }, '?');
        line("Allocation Stall (%s) %sms", thread.data(), in_millis(event.duration).c_str());
        longest_stall_ = std::max(longest_stall_, event.duration);
    } else if (event.kind == Event::Kind::checkpoint) {
        line("%s %sms, Longest Stall %sms", title_of(event).c_str(),
             in_millis(event.duration).c_str(),
             in_millis(std::exchange(longest_stall_, {})).c_str());
    }
}

void GcLog::line(const char* format, ...) const {
    std::array<char, 256> message{};
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message.data(), message.size(), format, arguments);
    va_end(arguments);
    // Not through stdout: a thread that waits for this collection may hold its lock.
    dprintf(STDOUT_FILENO, "[%ss][info][gc] %s\n", in_seconds(Clock::now() - start_).c_str(),
            message.data());
}

} // namespace tenure::detail
