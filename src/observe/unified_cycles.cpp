#include "observe/unified_cycles.hpp"

#include "os/address.hpp"
#include "os/output.hpp"

#include <algorithm>
#include <pthread.h>

namespace tenure::detail {
namespace {

/// For the line about an allocation stall, which the stalled thread itself reports.
std::string own_thread_name() {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    std::ranges::replace_if(
        name, [](char letter) { return letter > 0 && letter < ' '; }, '?');
    return name.data();
}

} // namespace

// As in HotSpot, the plain level has whole cycles in one dialect, and their phases in the other.
void UnifiedCycles::write_old_cycle(const HeapEvent& event) {
    using enum Event::Kind;
    const bool regions = config_.descriptor().dialect == LogDialect::regions;
    const bool is_phase = event.kind == phase || event.kind == phase_start;
    if (!regions && !is_phase) {
        return;
    }
    const bool ended = event.kind == phase || event.kind == cycle;
    output_.at(event.start + event.duration);
    output_.line(event, regions && is_phase ? "gc,marking" : "gc",
                 std::string{event.name} +
                     (ended ? os::text(" %sms", millis_text(event.duration).c_str()) : ""));
    // GCToolKit holds back every later pause until it has seen this line.
    if (!regions && ended) {
        output_.cpu_line(event);
    }
    if (!regions && event.activity == Activity::reset && ended) {
        output_.line(event, "gc,heap",
                     os::text("Old: %zuK->%zuK(%zuK)", old_before_sweep_ / kib,
                              event.after.old.used / kib, event.after.old.capacity / kib));
    } else if (event.activity == Activity::sweep) {
        old_before_sweep_ = event.before.old.used;
    }
}

void UnifiedCycles::write_minor_or_major(const HeapEvent& event) {
    using enum Event::Kind;
    output_.at(event.start + event.duration);
    const auto share = [&](std::size_t bytes) {
        return os::text("%zuM(%zu%%)", bytes / mib, 100 * bytes / config_.max_heap_bytes);
    };
    const std::string change =
        os::text(" %s->%s %ss", share(event.used_before).c_str(), share(event.used_after).c_str(),
                 seconds_text(event.duration).c_str());
    const std::string millis = os::text(" %sms", millis_text(event.duration).c_str());
    const char* const young = major_id_ == event.id ? "Y: " : "y: ";
    const std::string part =
        (event.generation == Event::Generation::old ? "O: " : young) + std::string{event.name};

    if (event.kind == cycle_start) {
        major_id_ = event.generation == Event::Generation::whole ? event.id : major_id_;
        output_.line(event, "gc", title_of(event));
    } else if (event.kind == cycle) {
        output_.line(event, "gc", title_of(event) + change);
    } else if (event.kind == stall) {
        output_.line("gc", "Allocation Stall (" + own_thread_name() + ")" + millis);
        longest_stall_ = std::max(longest_stall_, event.duration);
    } else if (event.kind == checkpoint) {
        output_.line(event, "gc",
                     title_of(event) + millis + ", Longest Stall " +
                         millis_text(std::exchange(longest_stall_, {})) + "ms");
    } else if (event.kind == phase_start) {
        output_.line(event, "gc,phases", part);
    } else {
        const bool is_generation = event.activity == Activity::young_generation ||
                                   event.activity == Activity::old_generation;
        output_.line(event, "gc,phases", part + (is_generation ? change : millis));
    }
}

} // namespace tenure::detail
