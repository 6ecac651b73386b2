#pragma once

#include "report/analysis.hpp"
#include "report/page.hpp"

#include <vector>

namespace tenure::report {

/// Those that have rows.
std::vector<Table> tables_of(const Analysis& log);

} // namespace tenure::report
