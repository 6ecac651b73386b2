#include "collectors/parallel/parallel_collector.hpp"

namespace tenure::detail {

ParallelCollector::ParallelCollector(const Config& settings, Recorder::Sink sink)
    : GenerationalCollector{settings, std::move(sink)},
      sizes_{config, config.collector == Collector::parallel && config.use_adaptive_size_policy} {
    plan_next();
}

void ParallelCollector::collect_for(Pause& pause, const Request& request, std::string_view cause) {
    const bool wants_young =
        request.kind == RegionKind::eden && (cause == causes::explicit_request || !next_is_full_);
    if (wants_young && survivors_fit()) {
        const YoungSample sample =
            evacuate(pause, {.tenuring_threshold = sizes_.tenuring_threshold(),
                             .survivor_bytes = sizes_.survivor_bytes()});
        sizes_.after_young(sample);
        plan_next();
        pause.record(recorder.next_id(), "Pause Young", cause);
        if (!sample.result.failed) {
            return;
        }
    }
    compact(pause, cause);
}

void ParallelCollector::after_full(std::size_t dying_bytes, bool requested) {
    if (requested) {
        sizes_.shrink(old_bytes_);
    }
    sizes_.after_old(old_bytes_, dying_bytes);
    plan_next();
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
