#pragma once

#include "workloads/outcome.hpp"
#include "workloads/settings.hpp"

#include <tenure/heap.hpp>

namespace tenure::cli {

workloads::Outcome run_workload(Heap& heap, const workloads::Settings& settings,
                                workloads::Observer& observer);

} // namespace tenure::cli
