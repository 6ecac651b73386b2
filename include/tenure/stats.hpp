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
    std::uint64_t pause_count = 0;        ///< stops of all threads at once
    std::chrono::nanoseconds max_pause{}; ///< includes the time to stop the threads
    std::chrono::nanoseconds total_pause{};

    // ZGC and C4.
    std::chrono::nanoseconds max_checkpoint{}; ///< C4: one thread's part in a phase change
    std::uint64_t stall_count = 0;             ///< allocations that had to wait for a cycle
    std::chrono::nanoseconds max_stall{};
    std::chrono::nanoseconds total_stall{};
    std::chrono::nanoseconds total_pacing{}; ///< short delays that allocation took to avoid a stall
};

/// Something that a collector has just done. Later releases may add kinds.
/// The views are valid for the life of the process.
struct Event {
    enum class Kind {
        pause,       ///< all threads were stopped
        cycle_start, ///< a concurrent collection has begun
        cycle,       ///< it has ended
        checkpoint,  ///< the longest that any thread's checkpoint took in that cycle
        stall,       ///< one thread waited for memory; it has no id
        phase_start, ///< a concurrent phase of a cycle has begun
        phase,       ///< it has ended
        region,      ///< with G1PrintHeapRegions: region `id` has taken on the role `name`
    };

    Kind kind = Kind::pause;
    std::uint64_t id = 0;   ///< the collection's number, as in the log
    std::string_view name;  ///< such as "Pause Young"
    std::string_view cause; ///< such as "Allocation Failure"; may be empty
    std::chrono::nanoseconds duration{};
    std::size_t used_before = 0;
    std::size_t used_after = 0;
    std::size_t committed_bytes = 0;
    bool evacuation_failed = false; ///< a young pause ran out of room, and a full one follows
};

} // namespace tenure
