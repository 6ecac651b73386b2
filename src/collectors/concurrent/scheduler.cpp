#include "collectors/concurrent/scheduler.hpp"

#include "collectors/housekeeping.hpp"
#include "os/rules.hpp"

namespace tenure::detail {

Scheduler::Scheduler(ColouredHeap& heap, Cycles& cycles, CycleDemand& demand, MemoryWaits& waits)
    : heap_{heap}, config_{heap.core.config}, cycles_{cycles}, demand_{demand}, waits_{waits} {
    try {
        // The timer's first cycle places the threads, and must find both of them started.
        const std::lock_guard young{heap_.young.lock};
        old_thread_.start();
        young_thread_.start();
    } catch (...) {
        shut_down();
        throw;
    }
}

void Scheduler::shut_down() {
    {
        const std::lock_guard young{heap_.young.lock};
        places_threads_ = false;
    }
    // The young thread ends first, since it may yet hand a cycle to the old one.
    young_ending_ = true;
    demand_.wake_scheduler();
    young_thread_.join();
    old_ending_ = true;
    wake_old_thread();
    old_thread_.join();
}

void Scheduler::serve_young() {
    const Duration interval = from_seconds(config_.z_collection_interval);
    const bool has_timer = interval > Duration{};
    while (!young_ending_) {
        const std::uint32_t seen = demand_.wake_ups;
        const Instant now = Clock::now();
        const Duration until_timer = cycles_.last_major_start() + interval - now;
        const bool timer_is_due = has_timer && until_timer <= Duration{};
        if (demand_.is_young_wanted()) {
            start_cycle(waits_.stalled != 0 ? Cause::allocation_stall : Cause::allocation_rate,
                        timer_is_due);
        } else if (timer_is_due && !cycles_.major_runs()) {
            start_cycle(Cause::timer, true);
        } else {
            Duration sleep = config_.z_uncommit ? uncommit_unused(now) : std::chrono::hours{1};
            sleep = has_timer ? std::min(sleep, until_timer) : sleep;
            if (!young_ending_) {
                os::wait_while_equal(demand_.wake_ups, seen,
                                     std::max<Duration>(sleep, std::chrono::milliseconds{10}));
            }
        }
    }
}

Duration Scheduler::uncommit_unused(Instant now) {
    // By default, only the memory that the next cycles may use again has to wait.
    if (!config_.z_uncommit_delay) {
        const std::size_t ceiling = demand_.ceiling_bytes();
        heap_.memory.regions.uncommit_down_to(std::max(
            config_.min_heap_bytes, ceiling + std::max(ceiling / 16, 2 * config_.region_bytes)));
    }
    const Duration delay = std::chrono::seconds{config_.z_uncommit_delay.value_or(300)};
    if (now - peak_since_ >= delay) {
        heap_.memory.regions.uncommit_down_to(
            std::max(config_.min_heap_bytes, demand_.take_peak()));
        peak_since_ = now;
    }
    return peak_since_ + delay - now;
}

void Scheduler::start_cycle(Cause cause, bool major) {
    const std::lock_guard young{heap_.young.lock};
    demand_.accept();
    if (cause != Cause::timer && demand_.is_warming_up()) {
        cause = Cause::warmup;
    }
    major = major || demand_.wants_old_cycle();
    if ((major || demand_.wants_review()) && heap_.old.lock.try_lock()) {
        cause = major ? cause : Cause::proactive;
        hand_to_old_thread(
            [this, cycle = cycles_.start_major(cause)] { cycles_.finish_major(cycle); });
    } else {
        cycles_.run_minor(cause);
    }
}

// The old lock goes with the task.
void Scheduler::hand_to_old_thread(std::function<void()> task) {
    TENURE_HOLDS(heap_.old.lock);
    old_task_ = std::move(task);
    heap_.old.lock.hand_over();
    has_old_task_ = true;
    wake_old_thread();
}

void Scheduler::wake_old_thread() {
    ++old_wake_ups_;
    os::wake_all(old_wake_ups_);
}

void Scheduler::run_on_old_thread(const Callback<void()>& task) {
    heap_.old.lock.lock();
    hand_to_old_thread(std::ref(task));
    // Not a self-deadlock: the old thread owns the lock now, so this waits for its task.
    heap_.old.lock.lock();
    heap_.old.lock.unlock();
    waits_.wake();
}

void Scheduler::serve_old() {
    for (;;) {
        const std::uint32_t seen = old_wake_ups_;
        const bool ending = old_ending_;
        if (has_old_task_.exchange(false)) {
            heap_.old.lock.take_over();
            old_task_();
            heap_.old.lock.unlock();
            waits_.wake();
        } else if (ending) {
            return;
        } else {
            os::wait_while_equal(old_wake_ups_, seen);
        }
    }
}

void Scheduler::place_threads() {
    TENURE_HOLDS(heap_.young.lock);
    note_busy_processors(heap_.core, placement_);
    // Stalled threads leave their processors idle.
    if (waits_.stalled != 0) {
        placement_.forget_busy();
    }
    if (places_threads_) {
        placement_.place(old_thread_, config_.conc_gc_threads);
        placement_.place(young_thread_, config_.conc_gc_threads);
    }
}

void Scheduler::prepare_fork(ForkPlan& plan) {
    // The child may have chosen other processors.
    plan.on_first_use([this] {
        const std::lock_guard young{heap_.young.lock};
        placement_ = {};
    });
    heap_.young.workers.prepare_fork(plan);
    heap_.old.workers.prepare_fork(plan);
    plan.restart(old_thread_);
    plan.restart(young_thread_);
}

} // namespace tenure::detail
