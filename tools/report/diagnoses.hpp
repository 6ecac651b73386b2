#pragma once

#include "report/analysis.hpp"
#include "report/page.hpp"

#include <vector>

namespace tenure::report {

/// The known troubles that the log shows, the gravest first. Every flag is also HotSpot's.
std::vector<Finding> diagnose(const Analysis& log);

} // namespace tenure::report
