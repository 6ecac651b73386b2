#pragma once

#include "workloads/settings.hpp"

namespace CLI {
class App;
} // namespace CLI

namespace workloads {

/// Makes `command` require a workload with its size options, which parsing writes to `settings`.
/// The command's own options may come before or after the workload's name.
void add_workload_arguments(CLI::App& command, Settings& settings);

} // namespace workloads
