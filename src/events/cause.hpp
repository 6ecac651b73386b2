#pragma once

#include <string_view>

namespace tenure::detail {

/// Why a collection runs.
enum class Cause {
    none,

    // What the rest of the library may ask a collector for.
    allocation_failure,
    explicit_request,
    stress,
    external_memory,
    many_references,
    metadata,
    last_metadata, ///< the last resort before run-time types are refused
    idle,
    periodic,
    remote_stubs, ///< to find those that have died in an idle client

    // What collectors find for themselves.
    evacuation,
    humongous_allocation,
    compaction,
    concurrent_mode_failure,
    promotion_failed,
    final_remark,
    allocation_rate,
    allocation_stall,
    warmup,
    timer,
    ergonomics, ///< a full pause, to see whether the heap can shrink
    proactive,  ///< a major cycle, for the same reason
};

/// As HotSpot's logs spell it, for the tools that read those.
constexpr std::string_view text_of(Cause cause) {
    switch (cause) {
    case Cause::none:
        break;
    case Cause::allocation_failure:
        return "Allocation Failure";
    case Cause::explicit_request:
        return "System.gc()";
    case Cause::stress:
        return "GC Stress";
    case Cause::external_memory:
        return "External Memory";
    case Cause::many_references:
        return "Reference Allocation";
    case Cause::metadata:
        return "Metadata GC Threshold";
    case Cause::last_metadata:
        return "Metadata GC Clear Soft References";
    case Cause::idle:
        return "Idle";
    case Cause::periodic:
        return "G1 Periodic Collection";
    case Cause::remote_stubs:
        return "Remote References";
    case Cause::evacuation:
        return "G1 Evacuation Pause";
    case Cause::humongous_allocation:
        return "G1 Humongous Allocation";
    case Cause::compaction:
        return "G1 Compaction Pause";
    case Cause::concurrent_mode_failure:
        return "Concurrent Mode Failure";
    case Cause::promotion_failed:
        return "Promotion Failed";
    case Cause::final_remark:
        return "CMS Final Remark";
    case Cause::allocation_rate:
        return "Allocation Rate";
    case Cause::allocation_stall:
        return "Allocation Stall";
    case Cause::warmup:
        return "Warmup";
    case Cause::timer:
        return "Timer";
    case Cause::ergonomics:
        return "Ergonomics";
    case Cause::proactive:
        return "Proactive";
    }
    return {};
}

/// Whether the program is unlikely to need its free memory soon.
constexpr bool gives_back_memory(Cause cause) {
    return cause == Cause::explicit_request || cause == Cause::idle || cause == Cause::periodic;
}

} // namespace tenure::detail
