#pragma once

#include "observe/perf_values.hpp"

namespace tenure::detail {

/// The counters in Prometheus's text format, without those that an older library did not keep.
/// It is exported for the `tenure` command.
TENURE_API std::string metrics_text(const PerfValues& values);

} // namespace tenure::detail
