#pragma once

#include "workloads/outcome_json.hpp"

#include <vector>

namespace tenure::cli {

/// Prints reports of one workload, at least one, side by side.
void print_reports(const std::vector<workloads::Json>& reports);

bool checksums_agree(const std::vector<workloads::Json>& reports);

} // namespace tenure::cli
