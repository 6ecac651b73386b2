#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::detail {

enum class LogLevel { off, error, warning, info, debug, trace };

/// In the order in which they are printed.
enum class Decorator {
    time,
    utctime,
    uptime,
    timemillis,
    uptimemillis,
    timenanos,
    uptimenanos,
    hostname,
    pid,
    tid,
    level,
    tags,
};

/// What the files of a rotated log are called.
enum class Rotation {
    unified, ///< NAME is written, and renamed to NAME.0, NAME.1 and so on
    jdk8,    ///< NAME.0.current is written and renamed to NAME.0, then NAME.1.current, and so on
};

/// What the -Xlog flags say about one output.
struct LogSettings {
    struct Selection {
        std::uint64_t tags = 0;
        bool wildcard = false; ///< also the tag sets that have more
        LogLevel level = LogLevel::info;
    };

    /// `tags` is a list with commas, such as "gc,heap".
    [[nodiscard]] bool selects(std::string_view tags, LogLevel level) const;

    std::string output;                  ///< "stdout", "stderr", or "file=" and a path
    std::vector<Selection> selections{}; ///< the last that matches counts
    std::vector<Decorator> decorators{Decorator::uptime, Decorator::level, Decorator::tags};
    unsigned file_count = 5;
    std::size_t file_bytes = std::size_t{20} << 20;
    Rotation rotation = Rotation::unified;
};

/// Applies the text after "-Xlog:", and returns the parts of it that only a JVM has a use for.
/// Throws std::invalid_argument with the reason.
std::vector<std::string> apply_xlog(std::string_view text, std::vector<LogSettings>& logs);

std::string_view name_of(LogLevel level);

} // namespace tenure::detail
