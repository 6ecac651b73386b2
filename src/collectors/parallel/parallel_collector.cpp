#include "collectors/parallel/parallel_collector.hpp"

namespace tenure::detail {
namespace {

GenerationSizes::Policy parallel_sizing(const Config& config) {
    const bool adaptive =
        config.collector == Collector::parallel && config.use_adaptive_size_policy;
    return {.adaptive = adaptive,
            .promotes_lasting = adaptive,
            .pause_goal_millis = config.max_gc_pause_millis};
}

} // namespace

ParallelCollector::ParallelCollector(const Config& settings, Recorder::Sink sink)
    : GenerationalCollector{settings, std::move(sink), parallel_sizing(settings)} {
    plan_next();
}

void ParallelCollector::collect_for(Pause& pause, const Request& request, std::string_view cause) {
    const bool wants_young =
        request.kind == RegionKind::eden && (cause == causes::explicit_request || !next_is_full_);
    if (wants_young && survivors_fit()) {
        const YoungSample sample = evacuate(pause, sizes_.evacuation_plan());
        sizes_.after_young(sample);
        plan_next();
        pause.record_young(recorder.next_id(), "Pause Young", cause, sample.result,
                           sizes_.tenuring_threshold());
        if (!sample.result.failed) {
            return;
        }
    }
    compact(pause, cause);
}

void ParallelCollector::admit(const Request& request) {
    sizes_.admit(old_bytes_ + memory.regions.run_bytes(request.bytes));
    plan_next();
}

void ParallelCollector::plan_next() {
    // A full collection needs no room for survivors, so before one eden may use it all.
    const bool tight = memory.regions.free_bytes() < 4 * memory.regions.region_bytes();
    next_is_full_ = tight || (!compacted_in_pause_ && old_bytes_ > sizes_.old_limit());
    old_limit_ = sizes_.old_limit();
    open_eden(sizes_.eden_bytes(), next_is_full_ ? 0 : sizes_.survival_rate());
}

} // namespace tenure::detail
