#pragma once

#include "workloads/outcome_json.hpp"

#include <string>
#include <vector>

namespace tenure::cli {

/// The workload and its options, as on a command line.
std::string workload_title(const workloads::Json& report);

/// Rows of a label and a cell for each report.
std::vector<std::vector<std::string>> table_of(const std::vector<workloads::Json>& reports);

/// Prints reports of one workload, at least one, side by side.
void print_reports(const std::vector<workloads::Json>& reports);

bool checksums_agree(const std::vector<workloads::Json>& reports);

} // namespace tenure::cli
