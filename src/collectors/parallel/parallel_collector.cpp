#include "collectors/parallel/parallel_collector.hpp"

#include "collectors/registry.hpp"

namespace tenure::detail {

ParallelCollector::ParallelCollector(HeapCore& core, const GenerationalHeap::Setup& setup)
    : core_{core}, heap_{core, *this, setup} {
    plan_next();
}

void ParallelCollector::collect_for(Pause& pause, const Request& request, Cause cause) {
    // The nursery is small, so it must not set the pace of full pauses.
    const bool prefers_full = skips_young_ && !heap_.generations.is_nursery_spent();
    const bool reviews = cause == Cause::allocation_failure && heap_.sizes.goal().wants_review();
    const bool wants_young = is_young(request.kind) && !reviews &&
                             (cause == Cause::explicit_request || !(needs_full_ || prefers_full));
    if (wants_young && heap_.generations.survivors_fit() && scavenge(pause, cause)) {
        return;
    }
    const std::size_t eden = heap_.generations.eden_taken();
    const Instant start = Clock::now();
    compact(pause, reviews ? Cause::ergonomics : cause, false);
    const std::size_t survivors = pauses_.collections.young_live_bytes();
    choice_.after_full({eden, survivors, survivors, heap_.generations.old_bytes(),
                        room_without_copies(), Clock::now() - start});
    plan_next();
}

bool ParallelCollector::scavenge(Pause& pause, Cause cause) {
    GenerationSizes& sizes = heap_.sizes;
    const YoungSample sample = pauses_.collections.evacuate(pause, sizes.evacuation_plan());
    sizes.after_young(sample);
    const EvacuationResult& result = sample.result;
    // At a threshold of 1, what has survived is as good as promoted.
    const std::size_t lasting =
        sizes.tenuring_threshold() <= 1 ? result.bytes_by_age[0] : result.promoted_bytes;
    choice_.after_young({sample.eden_bytes, result.survivor_bytes + result.promoted_bytes, lasting,
                         heap_.generations.old_bytes() + result.survivor_bytes,
                         room_without_copies(), sample.pause});
    plan_next();
    pause.record_young(core_.recorder.next_id(), Activity::pause_young, cause, result,
                       sizes.tenuring_threshold());
    return !result.failed;
}

void ParallelCollector::compact(Pause& pause, Cause cause, bool thorough) {
    compacted_in_pause_ = true;
    pauses_.collections.compact(pause, cause, thorough, [this] { plan_next(); });
}

std::size_t ParallelCollector::room_without_copies() const {
    return minus_or_zero(heap_.sizes.goal().bytes(), core_.memory.regions.taken_bytes());
}

void ParallelCollector::admit(const Request& request) {
    heap_.sizes.admit(heap_.generations.old_bytes() +
                      core_.memory.regions.run_bytes(request.bytes));
    plan_next();
}

void ParallelCollector::plan_next() {
    const Regions& regions = core_.memory.regions;
    const GenerationSizes& sizes = heap_.sizes;
    const bool tight = regions.free_bytes() < 4 * regions.region_bytes();
    skips_young_ = may_skip_young_ && choice_.prefers_full();
    needs_full_ =
        tight || (!compacted_in_pause_ && heap_.generations.old_bytes() > sizes.old_limit());
    heap_.generations.limit_old(sizes.old_limit());
    // A full collection needs no room for survivors, so before one eden may use it all.
    heap_.open_eden(std::max(sizes.eden_bytes(), skips_young_ ? room_without_copies() : 0),
                    needs_full_ || skips_young_ ? 0 : sizes.survival_rate());
}

std::unique_ptr<CollectorPolicy> make_serial_policy(HeapCore& core) {
    return std::make_unique<ParallelCollector>(core, GenerationalHeap::Setup{.sizes = {}});
}

std::unique_ptr<CollectorPolicy> make_parallel_policy(HeapCore& core) {
    const Config& config = core.config;
    const GenerationalHeap::Setup setup{
        .sizes = {.adaptive = config.use_adaptive_size_policy,
                  .promotes_lasting = config.use_adaptive_size_policy,
                  .uses_initial_survivor_ratio = true,
                  .pause_goal_millis = config.max_gc_pause_millis},
        .parallel_full = config.use_parallel_old_gc};
    return std::make_unique<ParallelCollector>(core, setup);
}

} // namespace tenure::detail
