#pragma once

#include "report/analysis.hpp"
#include "report/page.hpp"

#include <optional>
#include <string>

// The troubles that show in the pauses of any collector.

namespace tenure::report {

using Diagnosis = std::optional<Finding>;

/// Such as "3 times, for 12.0 ms in all and 5.0 ms at most".
std::string how_often(const Occurrences& pauses);

Diagnosis futile_full_collections(const Analysis& log);
Diagnosis time_spent_paused(const Analysis& log);
Diagnosis long_pauses(const Analysis& log);
Diagnosis waiting_in_pauses(const Analysis& log);

} // namespace tenure::report
