#pragma once

#include "config/config.hpp"
#include "events/heap_event.hpp"
#include "observe/unified_output.hpp"

namespace tenure::detail {

/// The unified log's lines for one pause, in the dialects of collectors that move objects in
/// pauses.
class UnifiedPauses {
public:
    UnifiedPauses(const Config& config, UnifiedOutput& output) : config_{config}, output_{output} {}

    void write(const HeapEvent& event);

private:
    void write_steps(const HeapEvent& event);
    void write_ages(const HeapEvent& event);
    void write_generations(const HeapEvent& event);
    void write_regions(const HeapEvent& event);

    const Config& config_;
    UnifiedOutput& output_;
    const LogDialect dialect_ = config_.descriptor().dialect;
};

} // namespace tenure::detail
