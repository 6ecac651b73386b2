#include "observe/gc_log.hpp"

#include "os/address.hpp"

#include <array>
#include <cinttypes>
#include <cstdarg>
#include <cstdio>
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

GcLog::GcLog(std::string_view collector_name) {
    line("Using %s", std::string{collector_name}.c_str());
}

void GcLog::write(const Event& event) const {
    line("%s %zuM->%zuM(%zuM) %sms", title_of(event).c_str(), event.used_before / mib,
         event.used_after / mib, event.committed_bytes / mib, in_millis(event.duration).c_str());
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
