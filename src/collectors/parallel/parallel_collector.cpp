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

ParallelCollector::ParallelCollector(HeapCore& heap)
    : GenerationalCollector{heap, parallel_sizing(heap.config)} {
    plan_next();
}

void ParallelCollector::collect_for(Pause& pause, const Request& request, std::string_view cause) {
    const bool wants_young =
        request.kind == RegionKind::eden && (cause == causes::explicit_request || !next_is_full_);
    if (wants_young && survivors_fit()) {
        const YoungSample sample = evacuate(pause, sizes_.evacuation_plan());
        sizes_.after_young(sample);
        const EvacuationResult& result = sample.result;
        // At a threshold of 1, what has survived is as good as promoted.
        const std::size_t lasting =
            sizes_.tenuring_threshold() <= 1 ? result.bytes_by_age[0] : result.promoted_bytes;
        choice_.after_young({sample.eden_bytes, result.survivor_bytes + result.promoted_bytes,
                             lasting, old_bytes_ + result.survivor_bytes, room_without_copies(),
                             sample.pause});
        plan_next();
        pause.record_young(recorder.next_id(), "Pause Young", cause, sample.result,
                           sizes_.tenuring_threshold());
        if (!sample.result.failed) {
            return;
        }
    }
    const std::size_t eden = eden_taken_;
    const Instant start = Clock::now();
    compact(pause, cause);
    const std::size_t survivors = compactor_.young_live_bytes();
    choice_.after_full(
        {eden, survivors, survivors, old_bytes_, room_without_copies(), Clock::now() - start});
    plan_next();
}

std::size_t ParallelCollector::room_without_copies() const {
    return minus_or_zero(std::min(capacity(), config.max_heap_bytes), memory.regions.taken_bytes());
}

void ParallelCollector::admit(const Request& request) {
    sizes_.admit(old_bytes_ + memory.regions.run_bytes(request.bytes));
    plan_next();
}

void ParallelCollector::plan_next() {
    // A full collection needs no room for survivors, so before one eden may use it all.
    const bool tight = memory.regions.free_bytes() < 4 * memory.regions.region_bytes();
    const bool skips_young = may_skip_young_ && choice_.prefers_full();
    next_is_full_ =
        tight || skips_young || (!compacted_in_pause_ && old_bytes_ > sizes_.old_limit());
    old_limit_ = sizes_.old_limit();
    open_eden(std::max(sizes_.eden_bytes(), skips_young ? room_without_copies() : 0),
              next_is_full_ ? 0 : sizes_.survival_rate());
}

} // namespace tenure::detail
