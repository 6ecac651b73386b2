#pragma once

#include "observe/log_file.hpp"
#include "observe/log_text.hpp"

#include <tenure/stats.hpp>

#include <array>
#include <list>
#include <utility>

namespace tenure::detail {

/// The outputs of -Xlog. It gives each line to those that select it, with their decorators.
class UnifiedOutput {
public:
    /// Throws OptionError.
    UnifiedOutput(const std::vector<LogSettings>& logs, Duration uptime);

    /// Sets the time of the lines that follow.
    void at(Duration uptime) { clock_.advance_to(uptime); }

    /// `tags` is a list with commas, such as "gc,heap".
    void line(std::string_view tags, const std::string& message, LogLevel level = LogLevel::info);

    /// The same, after the number of the event's collection.
    void line(const Event& event, std::string_view tags, const std::string& message,
              LogLevel level = LogLevel::info) {
        line(tags, "GC(" + std::to_string(event.id) + ") " + message, level);
    }

    /// The processor times of a pause or a phase.
    void cpu_line(const Event& event) {
        line(event, "gc,cpu",
             "User=" + seconds_text(event.user_time, 2) +
                 "s Sys=" + seconds_text(event.system_time, 2) +
                 "s Real=" + seconds_text(event.duration, 2) + "s");
    }

    /// Writes the lines since the last call.
    void flush();

private:
    struct Output {
        explicit Output(const LogSettings& given) : settings{given}, file{given} {}

        const LogSettings& settings;
        LogFile file;
        std::string pending;
        /// Each decorator is padded to the widest so far.
        std::array<std::size_t, static_cast<std::size_t>(Decorator::tags) + 1> widths{};
    };

    [[nodiscard]] std::string decoration(Decorator decorator, std::string_view tags,
                                         LogLevel level) const;

    LogClock clock_;
    std::list<Output> outputs_;
};

/// The name, and the cause in brackets.
inline std::string title_of(const Event& event) {
    return std::string{event.name} +
           (event.cause.empty() ? "" : " (" + std::string{event.cause} + ")");
}

} // namespace tenure::detail
