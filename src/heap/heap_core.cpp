#include "heap/heap_core.hpp"

namespace tenure::detail {

HeapCore::HeapCore(const Config& settings, Recorder::Sink sink, Threads::Factory make_thread,
                   PolicyFactory make_policy)
    : config{settings}, memory{config}, own_threads{new Threads{memory.regions.span(), config,
                                                                std::move(make_thread)}},
      recorder{memory.regions, types, threads, std::move(sink)}, pager_{memory.regions},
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
    pager_.prepare_fork(plan);
}

} // namespace tenure::detail
