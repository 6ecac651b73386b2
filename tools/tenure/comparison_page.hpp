#pragma once

#include "report/page.hpp"
#include "workloads/outcome_json.hpp"

#include <string>
#include <vector>

namespace tenure::cli {

/// Shows at least one report, with a curve for each collector. `failed` names those with none.
report::Page comparison_page(const std::vector<workloads::Json>& reports,
                             const std::vector<std::string>& failed);

} // namespace tenure::cli
