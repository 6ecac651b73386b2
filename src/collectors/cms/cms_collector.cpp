#include "collectors/cms/cms_collector.hpp"

#include "collectors/cms/cms_policy.hpp"
#include "collectors/registry.hpp"

namespace tenure::detail {
namespace {

GenerationalHeap::Setup cms_setup(const Config& config) {
    GenerationalHeap::Setup setup{.sizes = {.promotes_lasting = true},
                                  .parallel_young = config.use_par_new_gc,
                                  .concurrent_threads = config.concurrent_threads()};
    // A young pause grows with eden, so unless a flag sizes eden, it is capped for each worker.
    if (!config.new_ratio && !config.max_new_size) {
        setup.sizes.max_young_bytes =
            config.cms_young_bytes_per_worker * config.parallel_gc_threads;
    }
    return setup;
}

} // namespace

CmsCollector::CmsCollector(HeapCore& core)
    : heap_{core, *this, cms_setup(core.config)}, cycles_{
                                                      heap_,
                                                      pauses_,
                                                      *this,
                                                      *this,
                                                      {.activity = Activity::sweeping_cycle,
                                                       .threshold = cms_threshold,
                                                       .threads = core.config.concurrent_threads(),
                                                       .refills_old = true}} {
    cycles_.plan();
}

Cause CmsCollector::cause_of_full() const {
    return cycles_.marking.is_idle() ? Cause::allocation_failure : Cause::concurrent_mode_failure;
}

void CmsCollector::compact(Pause& pause, Cause cause, bool thorough) {
    cycles_.compact(pause, cause == Cause::allocation_failure ? cause_of_full() : cause, thorough);
}

void CmsCollector::collect_for(Pause& pause, const Request& request, Cause cause) {
    OldMarking& marking = cycles_.marking;
    const Generations& generations = heap_.generations;
    const Cause failure = cause_of_full();
    const bool ample = generations.room_for_copies() >= generations.expected_survivors() &&
                       cycles_.budget.has_room_for_young(cause);
    if (!marking.is_idle() && !marking.is_marking() && !ample) {
        // The room may be there, in what is not swept yet.
        marking.conclude(heap_.workers);
        plan_next();
    }
    if (!cycles_.budget.has_room_for_young(cause)) {
        compact(pause, failure, false);
    } else if (scavenge(pause, cause) && cycles_.wants_cycle(request, cause)) {
        const std::uint64_t id = cycles_.begin(cause);
        marking.shade_from_young(heap_.workers, false);
        pause.record(id, Activity::pause_initial_mark, Cause::none, Event::Generation::old);
    }
}

bool CmsCollector::scavenge(Pause& pause, Cause cause) {
    OldMarking& marking = cycles_.marking;
    if (marking.is_marking()) {
        cycle_.save_cards();
    }
    const YoungSample sample = cycles_.evacuate(pause, heap_.sizes.evacuation_plan());
    if (marking.is_marking()) {
        // The remark would find these too, but then it would have to trace all that they lead to.
        marking.shade_roots(heap_.all_stacks(), heap_.workers);
        marking.list_survivors();
    }
    heap_.sizes.after_young(sample);
    plan_next();
    pause.record_young(heap_.core.recorder.next_id(), Activity::pause_young, cause, sample.result,
                       heap_.sizes.tenuring_threshold());
    if (sample.result.failed) {
        compact(pause, Cause::promotion_failed, false);
    }
    return !sample.result.failed;
}

std::unique_ptr<CollectorPolicy> make_cms_policy(HeapCore& core) {
    return std::make_unique<CmsCollector>(core);
}

} // namespace tenure::detail
