#pragma once

#include "process/counters.hpp"

#include <vector>

namespace tenure::process {

/// The lines of one view of a heap, for 80 columns. Rates cover the time since `earlier`, or the
/// heap's whole life if that is null.
std::vector<std::string> top_frame(int process, const Counters& now, const Counters* earlier);

} // namespace tenure::process
