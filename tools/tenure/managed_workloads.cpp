#include "managed_workloads.hpp"

#include "workloads/managed.hpp"
#include "workloads/run.hpp"

namespace tenure::cli {

workloads::Outcome run_workload(Heap& heap, const workloads::Settings& settings,
                                workloads::Observer& observer) {
    workloads::Managed memory{heap};
    return workloads::run(memory, settings, observer);
}

} // namespace tenure::cli
