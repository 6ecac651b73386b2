#include "collectors/g1/g1_collector.hpp"

namespace tenure::detail {
namespace {

/// An array that more cards point to is unlikely to die young, and is left to the next cycle.
constexpr std::uint32_t max_humongous_cards = 1024;

/// Threads count their remembered slots in batches of this size.
constexpr std::size_t slots_per_report = 256;

std::string_view cause_of_young(const Request& request, std::string_view cause) {
    if (cause != causes::allocation_failure) {
        return cause;
    }
    return request.kind == RegionKind::humongous ? "G1 Humongous Allocation"
                                                 : "G1 Evacuation Pause";
}

} // namespace

G1Collector::G1Collector(HeapCore& heap)
    : BackgroundCollector{heap,
                          {.sizes = {.adaptive = true, .promotes_lasting = true},
                           .threads = heap.config.concurrent_threads(),
                           .cycle_name = "Concurrent Mark Cycle"}},
      aim_seconds_{config.g1_pause_goal_millis() * 0.5e-3} {
    if (std::ranges::any_of(config.logs, [](const LogSettings& log) {
            return log.selects("gc,region", LogLevel::trace);
        })) {
        region_changes_.emplace(memory.regions);
    }
    plan_next();
}

Object G1Collector::take_humongous(HeapThread& thread, std::size_t bytes) {
    const Object object = BackgroundCollector::take_humongous(thread, bytes);
    if (object) {
        memory.sets.watch(memory.regions.index_of(object.address()), max_humongous_cards);
    }
    return object;
}

void G1Collector::shade(HeapThread& thread, Word word) {
    if (marking_.is_marking()) {
        if (const Address target = marking_.unmarked_target(word)) {
            thread.barrier.shaded_old.shade(marker_, target);
        }
    }
}

// The snapshot does not include what only a cell held.
Address G1Collector::read_cell(HeapThread& thread, Slot /*slot*/, Word word) {
    shade(thread, word);
    return target_of(word);
}

Address G1Collector::before_store(HeapThread& thread, Slot slot, Word word) {
    shade(thread, word);
    if (++thread.remembered_slots % slots_per_report == 0 &&
        (dirty_slots_ += slots_per_report) >= refine_at_) {
        dirty_slots_ = 0;
        want_chore();
    }
    return BackgroundCollector::before_store(thread, slot, word);
}

bool G1Collector::has_complete_set(std::size_t region) const {
    return sets_complete_ || memory.regions.kind(region) == RegionKind::humongous;
}

std::size_t G1Collector::cycle_threshold(const OldRoom& room) const {
    return g1_threshold(config, forecast_, room);
}

void G1Collector::collect_for(Pause& pause, const Request& request, std::string_view cause) {
    if (!has_room_for_young(cause)) {
        compact(pause, cause_of_full());
        return;
    }
    marking_.scan_survivors(never);

    // The mixed pauses come first, unless the program has asked for a cycle.
    const Regions::Usage usage = memory.regions.usage();
    const bool may_start =
        (!is_mixing() || is_cycle_demanded()) && wants_cycle(request, cause, usage.young);
    old_regions_.clear();
    double predicted = model_.young_cost(usage.young - usage.survivor, usage.survivor);
    if (is_mixing() && !may_start) {
        predicted += choose_old_regions(usage, aim_seconds_ - predicted);
    }
    EvacuationPlan plan = sizes_.evacuation_plan();
    plan.arm_survivors = may_start;
    plan.old_regions = old_regions_;
    plan.spared_epoch = marking_.is_idle() ? 0 : marking_.epoch();

    const YoungSample sample = collect_young(pause, plan);
    dirty_slots_ = 0;
    survivor_bytes_ = sample.result.survivor_bytes;
    model_.add(sample);
    sizes_.after_young(sample);

    const std::uint64_t id = recorder.next_id();
    std::string_view name = old_regions_.empty() ? "Pause Young (Normal)" : "Pause Young (Mixed)";
    if (may_start && !sample.result.failed && wants_cycle(request, cause)) {
        name = "Pause Young (Concurrent Start)";
        drop_candidates();
        begin_cycle({});
        restart_old_spaces();
        marking_.shade_from(RegionKind::eden, workers_);
    }
    plan_next();
    pause
        .record_young(id, name, cause_of_young(request, cause), sample.result,
                      sizes_.tenuring_threshold())
        .predicted = from_seconds(predicted);
    if (sample.result.failed) {
        compact(pause, cause_of_full());
    }
}

void G1Collector::price_candidates() {
    candidates_.erase_if([&](std::size_t region) { return !memory.sets.is_watched(region); });
    for (MixedCandidates::Candidate& candidate : candidates_.all()) {
        candidate.cost =
            model_.region_cost(candidate.live_bytes, memory.sets.card_count(candidate.region));
    }
}

double G1Collector::choose_old_regions(const Regions::Usage& usage, double seconds_left) {
    price_candidates();
    const std::size_t room = minus_or_zero(memory.regions.free_bytes(), expected_survivors());
    const double cost =
        candidates_.take({.seconds = seconds_left,
                          .live_bytes = room / 2,
                          .urgent = usage.old_taken > config.max_heap_bytes / 8 * 7},
                         old_regions_);
    if (old_regions_.empty()) {
        drop_candidates(); // or they would keep every later cycle from starting
    }
    return cost;
}

// While old regions wait, they get half of each pause.
void G1Collector::limit_young() {
    GenerationSizes::Limits limits =
        model_.limits_for(is_mixing() ? aim_seconds_ / 2 : aim_seconds_, survivor_bytes_);
    const std::size_t room =
        minus_or_zero(config.max_heap_bytes, memory.regions.usage().old_taken + survivor_bytes_);
    const std::size_t reserve = config.max_heap_bytes / 100 * config.g1_reserve_percent;
    const auto usable = static_cast<double>(room - std::min(reserve, room / 2));
    // The reserve is for a surprise, so the expected survivors need room besides.
    limits.eden_bytes = std::min(limits.eden_bytes,
                                 static_cast<std::size_t>(usable / (1 + sizes_.survival_rate())));
    sizes_.limit(limits);
}

void G1Collector::plan_next() {
    limit_young();
    const std::size_t for_copies = 2 * (candidates_.quota() + 1) * config.region_bytes;
    kept_from_eden_ =
        candidates_.empty() ? 0 : std::min(for_copies, memory.regions.free_bytes() / 2);
    refine_at_ = std::max(model_.slots_in(aim_seconds_ / 5), 4 * slots_per_report);
    BackgroundCollector::plan_next();
}

void G1Collector::drop_candidates() {
    candidates_.erase_if([&](std::size_t region) {
        memory.sets.forget(region);
        return true;
    });
    rebuilding_.clear();
    sets_complete_ = false;
}

void G1Collector::before_full() {
    threads.for_each(flush_shaded);
    drop_candidates();
    survivor_bytes_ = 0;
    BackgroundCollector::before_full();
}

void G1Collector::on_pause() {
    BackgroundCollector::on_pause();
    if (region_changes_) {
        region_changes_->look();
    }
}

void G1Collector::after_pause() {
    if (region_changes_) {
        region_changes_->look();
        region_changes_->publish(recorder);
    }
}

} // namespace tenure::detail
