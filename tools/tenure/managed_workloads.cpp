#include "managed_workloads.hpp"

#include "workloads/managed.hpp"
#include "workloads/run.hpp"

namespace tenure::cli {
namespace {

/// Local to this file, as each peer's model is, so that the workloads are optimised as theirs are.
struct Model : workloads::Managed {
    using Managed::Managed;
};

} // namespace

workloads::Outcome run_workload(Heap& heap, const workloads::Settings& settings,
                                workloads::Observer& observer) {
    Model memory{heap};
    return workloads::run(memory, settings, observer);
}

} // namespace tenure::cli
