#include "collectors/g1/g1_collector.hpp"

#include "collectors/registry.hpp"

namespace tenure::detail {
namespace {

Cause cause_of_young(const Request& request, Cause cause) {
    if (cause != Cause::allocation_failure) {
        return cause;
    }
    return request.kind == RegionKind::humongous ? Cause::humongous_allocation : Cause::evacuation;
}

} // namespace

G1Collector::G1Collector(HeapCore& core)
    : core_{core}, aim_seconds_{core.config.pause_goal_millis() * 0.5e-3},
      heap_{core,
            *this,
            {.sizes = g1_sizing(core.config),
             .concurrent_threads = core.config.concurrent_threads()}},
      cycles_{heap_,
              pauses_,
              *this,
              *this,
              {.activity = Activity::marking_cycle,
               .threshold = g1_threshold,
               .threads = core.config.concurrent_threads()}} {
    if (std::ranges::any_of(core.config.logs, [](const LogSettings& log) {
            return log.selects("gc,region", LogLevel::trace);
        })) {
        region_changes_.emplace(core.memory.regions);
    }
    plan_next();
}

bool G1Collector::has_complete_set(std::size_t region) const {
    return mixed_.has_complete_sets() || core_.memory.regions.kind(region) == RegionKind::humongous;
}

void G1Collector::compact(Pause& pause, Cause cause, bool thorough) {
    cycles_.compact(pause, cause == Cause::allocation_failure ? Cause::compaction : cause,
                    thorough);
}

void G1Collector::collect_for(Pause& pause, const Request& request, Cause cause) {
    if (!cycles_.budget.has_room_for_young(cause)) {
        compact(pause, Cause::compaction, false);
        return;
    }
    OldMarking& marking = cycles_.marking;
    marking.scan_survivors(heap_.workers, never);

    // The mixed pauses come first, unless the program has asked for a cycle.
    const Regions::Usage usage = core_.memory.regions.usage();
    const bool may_start = (!mixed_.is_ready() || cycles_.is_demanded()) &&
                           cycles_.wants_cycle(request, cause, usage.young);
    old_regions_.clear();
    double predicted = model_.young_cost(usage.young - usage.survivor, usage.survivor);
    if (mixed_.is_ready() && !may_start) {
        predicted += mixed_.take(usage, aim_seconds_ - predicted, old_regions_);
    }
    EvacuationPlan plan = heap_.sizes.evacuation_plan();
    plan.arm_survivors = may_start;
    plan.old_regions = old_regions_;
    plan.spared_epoch = marking.is_idle() ? 0 : marking.epoch();

    const YoungSample sample = cycles_.evacuate(pause, plan);
    barriers_.note_cards_drained();
    survivor_bytes_ = sample.result.survivor_bytes;
    model_.add(sample);
    heap_.sizes.after_young(sample);

    const std::uint64_t id = core_.recorder.next_id();
    Activity activity =
        old_regions_.empty() ? Activity::pause_young_normal : Activity::pause_young_mixed;
    if (may_start && !sample.result.failed && cycles_.wants_cycle(request, cause)) {
        activity = Activity::pause_young_concurrent_start;
        begin_marking();
    }
    plan_next();
    Event& event = pause.record_young(id, activity, cause_of_young(request, cause), sample.result,
                                      heap_.sizes.tenuring_threshold());
    event.predicted = from_seconds(predicted);
    if (sample.result.failed) {
        compact(pause, Cause::compaction, false);
    }
}

void G1Collector::begin_marking() {
    mixed_.drop();
    cycles_.begin(Cause::none);
    heap_.generations.restart_old(cycles_.marking.epoch());
    // The slots of young objects that were not copied are not armed, and the program may change
    // them as soon as the pause ends.
    cycles_.marking.shade_from_young(heap_.workers, false);
}

void G1Collector::limit_young() {
    const Config& config = core_.config;
    // While old regions wait, they get half of each pause.
    GenerationSizes::Limits limits =
        model_.limits_for(mixed_.is_ready() ? aim_seconds_ / 2 : aim_seconds_, survivor_bytes_);
    const std::size_t room = minus_or_zero(
        config.max_heap_bytes, core_.memory.regions.usage().old_taken + survivor_bytes_);
    const std::size_t reserve = config.max_heap_bytes / 100 * config.g1_reserve_percent;
    const auto usable = static_cast<double>(room - std::min(reserve, room / 2));
    // G1ReservePercent is for unexpected survivors, so the expected ones need room besides.
    limits.eden_bytes = std::min(
        limits.eden_bytes, static_cast<std::size_t>(usable / (1 + heap_.sizes.survival_rate())));
    heap_.sizes.limit(limits);
}

void G1Collector::plan_next() {
    limit_young();
    heap_.generations.keep_from_eden(mixed_.room_needed());
    barriers_.refine_after(model_.slots_in(aim_seconds_ / 5));
    cycles_.plan();
}

void G1Collector::drop_cycle() {
    core_.threads.for_each(G1Barriers::flush_shaded);
    mixed_.drop();
    survivor_bytes_ = 0;
}

void G1Collector::on_stop() {
    cycles_.refiner.abandon(heap_.workers);
    if (region_changes_) {
        region_changes_->look();
    }
}

void G1Collector::on_resume() {
    if (region_changes_) {
        region_changes_->look();
        region_changes_->publish(core_.recorder);
    }
}

std::unique_ptr<CollectorPolicy> make_g1_policy(HeapCore& core) {
    return std::make_unique<G1Collector>(core);
}

} // namespace tenure::detail
