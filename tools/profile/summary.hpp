#pragma once

#include "profile/allocations.hpp"
#include "report/page.hpp"

namespace tenure::profile {

/// The totals, and tables of the top lines and types. It has no subtitle yet.
report::Page summary_of(const Allocations& sums);

} // namespace tenure::profile
