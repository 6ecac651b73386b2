#include "observe/unified_output.hpp"

#include "os/thread_id.hpp"

#include <climits>
#include <unistd.h>
#include <utility>

namespace tenure::detail {

UnifiedOutput::UnifiedOutput(const std::vector<LogSettings>& logs, Duration uptime)
    : clock_{uptime} {
    for (const LogSettings& settings : logs) {
        outputs_.emplace_back(settings);
    }
}

std::string UnifiedOutput::decoration(Decorator decorator, std::string_view tags,
                                      LogLevel level) const {
    using namespace std::chrono_literals;
    switch (decorator) {
    case Decorator::time:
    case Decorator::utctime:
        return iso_text(clock_.time(), decorator == Decorator::utctime);
    case Decorator::uptime:
        return seconds_text(clock_.uptime()) + "s";
    case Decorator::timemillis:
        return std::to_string(clock_.time().time_since_epoch() / 1ms) + "ms";
    case Decorator::uptimemillis:
        return std::to_string(clock_.uptime() / 1ms) + "ms";
    case Decorator::timenanos:
        return std::to_string(clock_.monotonic_time() / 1ns) + "ns";
    case Decorator::uptimenanos:
        return std::to_string(clock_.uptime() / 1ns) + "ns";
    case Decorator::hostname: {
        std::array<char, HOST_NAME_MAX + 1> name{};
        gethostname(name.data(), name.size() - 1);
        return name.data();
    }
    case Decorator::pid:
        return std::to_string(getpid());
    case Decorator::tid:
        return std::to_string(os::thread_id());
    case Decorator::level:
        return std::string{name_of(level)};
    case Decorator::tags:
        break;
    }
    return std::string{tags};
}

void UnifiedOutput::line(std::string_view tags, const std::string& message, LogLevel level) {
    for (Output& output : outputs_) {
        if (!output.settings.selects(tags, level)) {
            continue;
        }
        for (const Decorator decorator : output.settings.decorators) {
            std::string text = decoration(decorator, tags, level);
            std::size_t& width = output.widths.at(static_cast<std::size_t>(decorator));
            width = std::max(width, text.size());
            text.resize(width, ' ');
            output.pending += '[' + text + ']';
        }
        output.pending += (output.settings.decorators.empty() ? "" : " ") + message + '\n';
    }
}

void UnifiedOutput::flush() {
    for (Output& output : outputs_) {
        output.file.write(std::exchange(output.pending, {}));
    }
}

} // namespace tenure::detail
