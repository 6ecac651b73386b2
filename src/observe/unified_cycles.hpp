#pragma once

#include "config/config.hpp"
#include "events/heap_event.hpp"
#include "observe/unified_output.hpp"

namespace tenure::detail {

/// The unified log's lines for concurrent cycles and their phases.
class UnifiedCycles {
public:
    UnifiedCycles(const Config& config, UnifiedOutput& output) : config_{config}, output_{output} {}

    /// For a cycle of the old generation, between the pauses of UnifiedPauses.
    void write_old_cycle(const HeapEvent& event);

    /// For any event in the dialect of minor and major cycles, its pauses too.
    void write_minor_or_major(const HeapEvent& event);

private:
    const Config& config_;
    UnifiedOutput& output_;
    Duration longest_stall_{};              ///< since the last line that reported it
    std::optional<std::uint64_t> major_id_; ///< of the latest major cycle
    std::size_t old_before_sweep_ = 0;
};

} // namespace tenure::detail
