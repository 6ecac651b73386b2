#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tenure {

/// A snapshot of a heap's counters. Byte counts include headers. They are exact for the calling
/// thread, and may count the unused part of other threads' allocation buffers.
struct Stats {
    std::size_t used_bytes = 0;        ///< in objects that no collection has freed yet
    std::size_t committed_bytes = 0;   ///< of heap that may be resident
    std::size_t max_bytes = 0;         ///< -Xmx
    std::uint64_t allocated_bytes = 0; ///< since the heap was made
    std::uint64_t young_collections = 0;
    std::uint64_t old_collections = 0;
    std::uint64_t pause_count = 0; ///< stops of all threads at once
    std::chrono::nanoseconds max_pause{}; ///< includes the time to stop the threads
    std::chrono::nanoseconds total_pause{};
};

/// Something that a collector has just finished. The views are valid for the life of the process.
struct Event {
    enum class Kind {
        pause, ///< all threads were stopped
    };

    Kind kind = Kind::pause;
    std::uint64_t id = 0;   ///< the collection's number, as in the log
    std::string_view name;  ///< such as "Pause Young"
    std::string_view cause; ///< such as "Allocation Failure"; may be empty
    std::chrono::nanoseconds duration{};
    std::size_t used_before = 0;
    std::size_t used_after = 0;
    std::size_t committed_bytes = 0;
};

} // namespace tenure
