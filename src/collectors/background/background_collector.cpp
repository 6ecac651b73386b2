#include "collectors/background/background_collector.hpp"

#include "collectors/idle_policy.hpp"

namespace tenure::detail {

BackgroundCollector::BackgroundCollector(HeapCore& heap, const Setup& setup)
    : GenerationalCollector{heap, setup.sizes}, background_workers_{setup.threads, "tenure-mark"},
      marking_{core.weak_parts(), *roots, marker_, {setup.refills_old ? &old_ : nullptr, &fixed_}},
      cycle_name_{setup.cycle_name} {
    thread_.start();
}

void BackgroundCollector::run_collection(Scope scope, std::string_view cause) {
    const bool concurrent = cause == causes::explicit_request
                                ? config.explicit_gc_invokes_concurrent
                                : cause == causes::external_memory || cause == causes::metadata ||
                                      cause == causes::idle;
    if (scope == Scope::whole && concurrent && !ending_) {
        collect_concurrently(cause);
        // An idle program has no further pauses that would compact what is left.
        const Regions::Usage usage = memory.regions.usage();
        if (cause != causes::idle ||
            usage.old_taken - usage.humongous_taken < 2 * usage.old + IdlePolicy::least_bytes) {
            return;
        }
    }
    GenerationalCollector::run_collection(scope, cause);
}

// A cycle that is under way may keep what has died since it began, so this waits for the next.
void BackgroundCollector::collect_concurrently(std::string_view cause) {
    const std::uint32_t wanted = cycles_begun_ + 1;
    for (std::uint32_t ended = cycles_ended_; ended < wanted; ended = cycles_ended_) {
        if (const std::lock_guard turn{lock_}; !cycle_runs() && cycles_begun_ < wanted) {
            Pause pause{core, [this] { after_pause(); }};
            prepare_pause();
            cycle_demanded_ = true;
            collect_for(pause, {}, cause);
            cycle_demanded_ = false;
            if (cycles_begun_ < wanted) {
                break; // it took a full pause
            }
        }
        os::wait_while_equal(cycles_ended_, ended);
    }
    const std::lock_guard turn{lock_};
    give_back_memory(causes::gives_back_memory(cause));
}

bool BackgroundCollector::is_condemned(Object object) const {
    return marking_.is_condemned(object);
}

std::size_t BackgroundCollector::occupancy() const {
    return minus_or_zero(memory.regions.usage().old_taken, old_.hole_bytes() + fixed_.hole_bytes());
}

bool BackgroundCollector::wants_cycle(const Request& request, std::string_view cause,
                                      std::size_t more_bytes) const {
    if (cycle_runs() || ending_) {
        return false;
    }
    if (request.kind != RegionKind::eden) {
        more_bytes += memory.regions.run_bytes(request.bytes);
    }
    return cycle_demanded_ || cause == causes::stress || occupancy() + more_bytes >= threshold_;
}

std::uint64_t BackgroundCollector::begin_cycle(std::string_view cause) {
    types.begin_census(false);
    marking_.begin();
    marking_.shade_roots(stacks_);
    marking_.list_survivors();
    cycle_start_ = recorder.mark();
    cycle_ = recorder.event(Event::Kind::cycle_start, recorder.next_id(), cycle_name_, cause,
                            cycle_start_, cycle_start_);
    cycle_.generation = Event::Generation::old;
    cycle_is_over_ = false;
    ++cycles_begun_;
    plan_next();
    signal();
    return cycle_.id;
}

void BackgroundCollector::restart_old_spaces() {
    old_.restart(marking_.epoch());
    fixed_.restart(marking_.epoch());
    humongous_birth_ = marking_.epoch();
}

YoungSample BackgroundCollector::collect_young(Pause& pause, const EvacuationPlan& plan) {
    const std::size_t before = old_bytes_;
    const YoungSample sample = evacuate(pause, plan);
    // What was born old and has been freed again is no growth.
    const std::size_t promoted = sample.result.promoted_bytes;
    const std::size_t kept = std::min(before, minus_or_zero(old_bytes_, promoted));
    forecast_.grew(Clock::now(), promoted + minus_or_zero(kept, old_bytes_after_young_));
    old_bytes_after_young_ = old_bytes_;
    if (!ending_) {
        note_busy_processors(core, placement_);
        placement_.place(thread_, background_workers_.size());
    }
    return sample;
}

bool BackgroundCollector::is_tight() const {
    const Regions& regions = memory.regions;
    return regions.free_bytes() + eden_taken_ <
           std::max(4 * regions.region_bytes(), regions.max_bytes() / 64);
}

bool BackgroundCollector::has_room_for_young(std::string_view cause) const {
    return (cause == causes::explicit_request || !next_is_full_) && survivors_fit();
}

void BackgroundCollector::plan_next() {
    // A full collection needs no room for survivors, so before one eden may use it all.
    next_is_full_ = is_tight();
    open_eden(sizes_.eden_bytes(), next_is_full_ ? 0 : sizes_.survival_rate());

    const std::size_t occupied = occupancy();
    settled_ = std::min(settled_, occupied);
    threshold_ = cycle_threshold({.heap_capacity = std::min(config.max_heap_bytes, capacity()),
                                  .old_capacity = sizes_.old_limit(),
                                  .young_bytes = sizes_.young_bytes(),
                                  .settled = settled_});
    // Objects that are born old bring on a pause at the threshold, and now and then beyond it.
    const bool awaits_threshold = !cycle_runs() && occupied < threshold_;
    const std::size_t step = std::max(sizes_.eden_bytes(), occupied / 8);
    old_limit_ =
        old_bytes_ +
        (awaits_threshold ? std::max(threshold_ - occupied, sizes_.eden_bytes() / 4) : step);
}

void BackgroundCollector::admit(const Request& request) {
    raise_to(old_limit_, old_bytes_ + memory.regions.run_bytes(request.bytes));
}

std::size_t BackgroundCollector::capacity() const {
    return sizes_.capacity(memory.regions.usage().old_taken);
}

void BackgroundCollector::resize_after_sweep() {
    old_bytes_ = memory.regions.usage().old;
    old_bytes_after_young_ = old_bytes_;
    sizes_.after_old(old_bytes_, marking_.dying_bytes());
    settled_ = occupancy();
    plan_next();
}

void BackgroundCollector::on_pause() { refiner_.abandon(); }

void BackgroundCollector::before_full() {
    if (cycle_runs() && !cycle_is_over_.exchange(true)) {
        forecast_.cycle_was_cut_short(Clock::now() - cycle_start_.time);
        signal();
    }
    marking_.conclude(workers_);
}

void BackgroundCollector::after_full(std::size_t dying_bytes, bool requested) {
    old_bytes_after_young_ = old_bytes_;
    settled_ = occupancy();
    GenerationalCollector::after_full(dying_bytes, requested);
}

} // namespace tenure::detail
