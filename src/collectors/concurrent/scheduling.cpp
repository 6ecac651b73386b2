#include "collectors/concurrent/concurrent_collector.hpp"
#include "threads/attachments.hpp"

namespace tenure::detail {
namespace {

void signal(os::FutexWord& word) {
    ++word;
    os::wake_all(word);
}

} // namespace

Director::Reading ConcurrentCollector::reading() const {
    return {Clock::now(), recorder.allocated_bytes(), memory.regions.taken_bytes(),
            memory.regions.usage().old};
}

void ConcurrentCollector::after_taking() {
    const std::size_t taken = memory.regions.taken_bytes();
    raise_to(peak_taken_, taken);
    if (taken >= trigger_bytes_ && !young_cycle_runs_ && !young_wanted_.exchange(true)) {
        signal(director_signal_);
    }
}

void ConcurrentCollector::note_freed() {
    ++freed_signal_;
    if (waiting_for_memory_ != 0) {
        os::wake_all(freed_signal_);
    }
}

void ConcurrentCollector::direct() {
    const Duration interval = from_seconds(config.z_collection_interval);
    const Duration uncommit_delay = std::chrono::seconds{config.z_uncommit_delay};
    while (!ending_) {
        const std::uint32_t seen = director_signal_;
        const Instant now = Clock::now();
        const bool timer_is_due = interval > Duration{} && now - last_major_.load() >= interval;
        if (young_wanted_) {
            start_scheduled_cycle(waiting_for_memory_ != 0 ? "Allocation Stall" : "Allocation Rate",
                                  timer_is_due);
        } else if (timer_is_due && !old_cycle_runs_) {
            start_scheduled_cycle("Timer", true);
        } else {
            Duration sleep = std::chrono::hours{1};
            if (config.z_uncommit) {
                uncommit_unused(now);
                sleep = peak_since_ + uncommit_delay - now;
            }
            if (interval > Duration{}) {
                sleep = std::min(sleep, last_major_.load() + interval - now);
            }
            if (!ending_) {
                os::wait_while_equal(director_signal_, seen,
                                     std::max<Duration>(sleep, std::chrono::milliseconds{10}));
            }
        }
    }
}

void ConcurrentCollector::uncommit_unused(Instant now) {
    if (now - peak_since_ >= std::chrono::seconds{config.z_uncommit_delay}) {
        const std::size_t peak = peak_taken_.exchange(memory.regions.taken_bytes());
        memory.regions.uncommit_down_to(std::max(config.min_heap_bytes, peak));
        peak_since_ = now;
    }
}

void ConcurrentCollector::start_scheduled_cycle(std::string_view cause, bool major) {
    const std::lock_guard young{young_.lock};
    // Set first, so that allocation does not ask for this cycle again.
    young_cycle_runs_ = true;
    young_wanted_ = false;
    {
        const std::lock_guard lock{director_lock_};
        major = major || director_.wants_old_cycle(memory.regions.usage().old);
        cause = director_.is_warming_up() && cause != "Timer" ? "Warmup" : cause;
    }
    if (!major || !old_.lock.try_lock()) {
        run_minor(cause);
        return;
    }
    const Cycle cycle = begin_cycle(true, cause);
    run_young(cycle);
    hand_to_old_thread([this, cycle] { run_old(cycle); });
}

// The caller holds the old lock, which goes with the task.
void ConcurrentCollector::hand_to_old_thread(std::function<void()> task) {
    old_task_ = std::move(task);
    old_handed_over_ = true;
    signal(old_signal_);
}

// The caller holds the young lock. Threads that wait for memory leave their processors idle.
void ConcurrentCollector::place_threads() {
    note_busy_processors(core, placement_);
    if (waiting_for_memory_ != 0) {
        placement_.forget_busy();
    }
    if (places_threads_) {
        placement_.place(old_thread_, config.conc_gc_threads);
        placement_.place(director_thread_, config.conc_gc_threads);
    }
}

void ConcurrentCollector::serve_old_cycles() {
    for (;;) {
        const std::uint32_t seen = old_signal_;
        const bool ending = old_thread_ending_;
        if (old_handed_over_.exchange(false)) {
            old_task_();
            old_.lock.unlock();
            note_freed();
        } else if (ending) {
            return;
        } else {
            os::wait_while_equal(old_signal_, seen);
        }
    }
}

// A cycle cannot be taken back once it has flipped a colour, so a fork waits for its end.
void ConcurrentCollector::hold_collections(ForkPlan& plan) {
    // A thread that ran out of memory may be waiting for the old lock to be free.
    plan.in_both([this] { note_freed(); });
    plan.hold(old_.lock);
    plan.hold(young_.lock);
    plan.renew(director_lock_);
    plan.in_child([this] { waiting_for_memory_ = 0; });
    plan.on_first_use([this] {
        const std::lock_guard young{young_.lock};
        placement_ = {};
    });
    young_.workers.prepare_fork(plan);
    old_.workers.prepare_fork(plan);
    plan.restart(old_thread_);
    plan.restart(director_thread_);
}

void ConcurrentCollector::shut_down() {
    {
        const std::lock_guard young{young_.lock};
        places_threads_ = false;
    }
    ending_ = true;
    signal(director_signal_);
    director_thread_.join();
    old_thread_ending_ = true;
    signal(old_signal_);
    old_thread_.join();
}

void ConcurrentCollector::pace(std::size_t bytes) {
    if (!young_cycle_runs_ || !director_.is_tight(memory.regions.free_bytes())) {
        return;
    }
    const Suspension suspension;
    const Instant start = Clock::now();
    Duration delay{};
    {
        const std::lock_guard lock{director_lock_};
        delay = director_.delay_for(
            bytes, minus_or_zero(memory.regions.free_bytes(), reserve_bytes_), start);
    }
    if (delay > Duration{}) {
        ++waiting_for_memory_;
        os::wait_while_equal(freed_signal_, freed_signal_, delay);
        --waiting_for_memory_;
        recorder.count_pacing(Clock::now() - start);
    }
}

bool ConcurrentCollector::has_room(const Request& request) {
    Regions& regions = memory.regions;
    const std::size_t reserve = reserve_bytes_ + claimed_bytes_;
    if (request.kind == RegionKind::humongous) {
        return regions.free_bytes() >= regions.run_bytes(request.bytes) + reserve &&
               regions.fits_humongous(request.bytes);
    }
    return regions.free_bytes() > reserve ||
           (request.kind == RegionKind::eden ? current_eden() : current_fixed())
               .has_hole(request.bytes);
}

// The caller holds the old lock. Returns false if the heap is full: two complete collections made
// no room, and no other thread got the memory instead.
bool ConcurrentCollector::collect_for(const Request& request) {
    const bool humongous = request.kind == RegionKind::humongous;
    const std::uint64_t allocated = recorder.allocated_bytes();
    bool room = false;
    for (int attempt = 0; attempt < 2 && !room; ++attempt) {
        claimed_bytes_ = humongous ? memory.regions.run_bytes(request.bytes) : 0;
        run_complete_major("Allocation Stall", true);
        claimed_bytes_ = 0;
        room = has_room(request);
    }
    return room || (!humongous && recorder.allocated_bytes() >= allocated + config.region_bytes);
}

// The thread waits for a young cycle, then for any old one, and then collects the whole heap
// itself.
Outcome ConcurrentCollector::make_room(const Request& request) {
    const Recorder::Mark start = recorder.mark();
    const std::uint64_t next_young = young_cycles_begun_ + 1;
    Outcome outcome = Outcome::try_again;
    bool waited = false;
    ++waiting_for_memory_;
    while (outcome == Outcome::try_again) {
        const std::uint32_t seen = freed_signal_;
        if (has_room(request)) {
            break;
        }
        waited = true;
        if (young_cycles_ended_ >= next_young && old_.lock.try_lock()) {
            outcome = collect_for(request) ? Outcome::try_again : Outcome::heap_full;
            old_.lock.unlock();
            note_freed();
            continue;
        }
        if (young_cycles_begun_ < next_young && !young_cycle_runs_ &&
            !young_wanted_.exchange(true)) {
            signal(director_signal_);
        }
        os::wait_while_equal(freed_signal_, seen);
    }
    --waiting_for_memory_;
    if (waited) {
        const Event stall = recorder.event(Event::Kind::stall, 0, "Allocation Stall", {}, start);
        recorder.count_stall(stall.duration);
        recorder.publish(stall);
    }
    return outcome;
}

} // namespace tenure::detail
