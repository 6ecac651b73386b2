#include "heap/heap_core.hpp"

namespace tenure::detail {
namespace {

// A pager needs a spare core, and a heap that can grow by more than a few huge pages.
std::unique_ptr<Pager> pager_for(const Config& config, Regions& regions) {
    const bool helps = config.parallel_gc_threads > 1 && config.max_heap_bytes >= 64 * mib;
    return helps ? std::make_unique<Pager>(regions) : nullptr;
}

} // namespace

HeapCore::HeapCore(const Config& settings, Recorder::Sink sink, Threads::Factory make_thread,
                   PolicyFactory make_policy)
    : config{settings}, memory{config}, threads{memory.regions.span(), config,
                                                std::move(make_thread)},
      recorder{memory.regions, types, std::move(sink)}, pager_{pager_for(config, memory.regions)},
      policy_{make_policy(*this)} {}

void HeapCore::prepare_fork(ForkPlan& plan) {
    threads.prepare_fork(plan);
    memory.regions.prepare_fork(plan);
    types.prepare_fork(plan);
    finalizers.prepare_fork(plan);
    outboxes.references.prepare_fork(plan);
    outboxes.strings.prepare_fork(plan);
    plan.renew(type_names_lock);
    phase_hook.prepare_fork(plan);
    if (pager_) {
        pager_->prepare_fork(plan);
    }
}

} // namespace tenure::detail
