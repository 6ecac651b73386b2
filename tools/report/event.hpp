#pragma once

#include <array>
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
    int zone_minutes = 0; ///< east of Greenwich

    bool empty() const { return !uptime && !since_epoch; }

    /// Seconds since the machine's own clock showed the start of 1970.
    std::optional<double> local_time() const {
        return since_epoch ? std::optional{*since_epoch + 60.0 * zone_minutes} : std::nullopt;
    }
};

/// Bytes in use on each side of a collection.
struct Change {
    double before = 0;
    double after = 0;
    std::optional<double> capacity;
};

/// What a generation is for. Metadata is Metaspace or the permanent generation, outside the heap.
enum class Role { young, old, metadata };

template <class Value>
struct ByRole {
    std::array<Value, 3> values{};

    Value& operator[](Role role) { return values[static_cast<std::size_t>(role)]; }
    const Value& operator[](Role role) const { return values[static_cast<std::size_t>(role)]; }
};

/// In seconds. The first two add up all threads.
struct CpuTimes {
    double user = 0;
    double system = 0;
    double real = 0;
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
        cpu_times,  ///< of the last pause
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
    ByRole<std::optional<Change>> generations;
    CpuTimes cpu;
    std::optional<double> promoted_bytes;
    std::optional<double> reclaimed_bytes; ///< by a cycle, whose change hides what was allocated
    double humongous_bytes_freed = 0;
    Failures failures;
};

using EventSink = std::function<void(const Event&)>;

inline constexpr double megabyte = 1 << 20;

} // namespace tenure::report
