#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace tenure::report {

/// A line's clock readings, in seconds. A log may have either, both or neither.
struct Stamp {
    std::optional<double> uptime;
    std::optional<double> since_epoch;
};

/// Bytes in use on each side of a collection.
struct Change {
    double before = 0;
    double after = 0;
    std::optional<double> capacity;
};

struct Failures {
    bool concurrent_mode = false;
    bool promotion = false;
    bool evacuation = false;
};

/// What either format of log says about one thing that happened.
struct Event {
    enum class Kind {
        launch,     ///< the first line of a run
        pause,      ///< all threads were stopped
        pause_part, ///< a step within a pause
        cycle,      ///< a whole concurrent collection
        phase,      ///< a step of one, beside the program
        stall,      ///< one thread waited for memory
        checkpoint, ///< C4: the longest that any thread's checkpoint took in a cycle
        delays,     ///< short waits of single threads, summed
    };

    /// What a pause or a cycle collected.
    enum class Scope { none, young, mixed, whole_heap };

    Kind kind = Kind::pause;
    Scope scope = Scope::none;
    std::string name;           ///< as in the unified format, such as "Pause Young"
    std::string cause;          ///< whatever follows in parentheses, with them
    std::string_view collector; ///< a literal; empty while the log has not shown it
    std::optional<std::uint64_t> id;
    Stamp end;
    double seconds = 0;
    std::uint64_t delay_count = 0;
    double longest_seconds = 0; ///< of the delays
    std::optional<Change> heap;
    std::optional<Change> young;
    std::optional<double> promoted_bytes;
    std::optional<double> reclaimed_bytes; ///< by a cycle, whose change hides what was allocated
    double humongous_bytes_freed = 0;
    Failures failures;
};

using EventSink = std::function<void(const Event&)>;

inline constexpr double megabyte = 1 << 20;

} // namespace tenure::report
