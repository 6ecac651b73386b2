#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tenure {

/// How the heap is divided. Capacities are the collector's present budgets, and never below the
/// use.
struct HeapUse {
    struct Space {
        std::size_t used = 0;
        std::size_t capacity = 0;
    };

    Space eden;
    Space survivor;
    Space old;                        ///< with the objects that never move, and the humongous ones
    std::size_t humongous_bytes = 0;  ///< the whole size of their regions
    std::size_t old_region_bytes = 0; ///< and of the other old regions
    std::size_t metaspace_bytes = 0;  ///< what the descriptions of types take, outside the heap
};

/// The survivors of the last young pause. ZGC and C4 keep no ages.
struct Ages {
    std::array<std::size_t, 16> bytes{}; ///< by the number of young collections survived
    unsigned tenuring_threshold = 0;     ///< the age from which the next one promotes
};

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
    std::chrono::nanoseconds total_pacing{}; ///< allocation's assists and sleeps, to avoid a stall

    HeapUse use{}; ///< it counts all allocation buffers as used

    // Types that were defined at run time.
    std::uint64_t types_defined = 0;
    std::uint64_t types_unloaded = 0;
    std::uint64_t unloaded_type_bytes = 0;

    // Calls of scoped().
    std::uint64_t scope_count = 0;         ///< that have ended
    std::uint64_t scope_freed_bytes = 0;   ///< reused at once, with no collection
    std::uint64_t scope_escaped_bytes = 0; ///< made in scopes, and left to the collector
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
        phase_start, ///< a concurrent phase has begun; in ZGC and C4, a generation's part of a
                     ///< cycle
        phase,       ///< a concurrent phase has ended
        region,      ///< with G1PrintHeapRegions: region `id` has taken on the role `name`
        unloading,   ///< `id` types that were defined at run time have been unloaded
        delays,      ///< `id` short waits of one sort, `name`, since the last such event
        scopes,      ///< `id` scopes since the last such event made `used_before` bytes, of which
                     ///< `used_after` escaped
    };

    /// What it worked on. A full pause and a major cycle work on the whole heap.
    enum class Generation { young, old, whole };

    struct Step {
        std::string_view name; ///< empty if the step is not in use
        std::chrono::nanoseconds duration{};
    };

    Kind kind = Kind::pause;
    std::uint64_t id = 0;   ///< the collection's number, as in the log
    std::string_view name;  ///< such as "Pause Young"
    std::string_view cause; ///< such as "Allocation Failure"; may be empty
    std::chrono::nanoseconds duration{};
    std::size_t used_before = 0;
    std::size_t used_after = 0;
    std::size_t committed_bytes = 0;

    Generation generation = Generation::whole;
    std::chrono::nanoseconds start{}; ///< since the heap was made
    HeapUse before{};
    HeapUse after{};

    /// Processor time: of the whole process, and of the thread that led the work.
    std::chrono::nanoseconds user_time{};
    std::chrono::nanoseconds system_time{};
    std::chrono::nanoseconds thread_time{};

    // Pauses. One stop of the threads may hold several, such as a young and then a full one.
    std::chrono::nanoseconds time_to_stop{}; ///< in the first of them, as part of its duration
    bool ends_stop = false;                  ///< it is the last of them
    std::array<Step, 5> steps{};

    // Young pauses.
    bool evacuation_failed = false; ///< it ran out of room, and a full pause follows
    std::size_t promoted_bytes = 0;
    Ages ages{};
    std::chrono::nanoseconds predicted{}; ///< G1: what the model expected of its duration

    /// Of `delays`, whose duration is their sum over all threads.
    std::chrono::nanoseconds longest{};
};

} // namespace tenure
