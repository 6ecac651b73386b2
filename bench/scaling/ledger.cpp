#include "ledger.hpp"

#include "os/thread_id.hpp"

#include <algorithm>
#include <cstdlib>
#include <sched.h>
#include <utility>

namespace scaling {
namespace {

using tenure::detail::Clock;

std::atomic<unsigned> ledgers_made{0};

} // namespace

void Ledger::HoldTimes::add(const void* lock, Duration time) {
    for (Entry& entry : entries_) {
        if (entry.lock == lock || entry.lock == nullptr) {
            entry = {lock, entry.time + time};
            return;
        }
    }
}

void Ledger::HoldTimes::add(const HoldTimes& other) {
    for (const Entry& entry : other.entries_) {
        if (entry.lock != nullptr) {
            add(entry.lock, entry.time);
        }
    }
}

Duration Ledger::HoldTimes::longest() const {
    return std::ranges::max_element(entries_, {}, &Entry::time)->time;
}

Ledger::Ledger(ThreadClock clock, Duration reading_cost)
    : clock_{clock}, reading_cost_{reading_cost}, serial_number_{++ledgers_made} {
    enter_program();
    installed = this;
}

Ledger::~Ledger() { installed = nullptr; }

Ledger::ThreadState& Ledger::own_state() {
    thread_local unsigned ledger = 0;
    thread_local ThreadState* state = nullptr;
    if (ledger != serial_number_) {
        state = &threads_.at(thread_count_++);
        state->id = tenure::detail::os::thread_id();
        ledger = serial_number_;
    }
    return *state;
}

Ledger::Task& Ledger::task_of(const void* pool) {
    for (Task& task : tasks_) {
        const void* owner = nullptr;
        if (task.pool.compare_exchange_strong(owner, pool) || owner == pool) {
            return task;
        }
    }
    std::abort(); // no collector has that many pools
}

void Ledger::enter_program() { own_state().is_program = true; }

bool Ledger::is_program_or_helper(int thread) const {
    return std::ranges::any_of(threads_, [&](const ThreadState& state) {
        return state.id == thread && (state.is_program || state.is_helper);
    });
}

void Ledger::charge(ThreadState& state) {
    const Duration now = clock_();
    const Duration spent =
        std::max(Duration{}, now - std::exchange(state.last_reading, now) - reading_cost_);
    if (state.waiting > 0 || !state.is_charged()) {
        return;
    }
    if (state.task == nullptr) {
        state.alone += spent;
    } else {
        state.piece += spent;
        state.work.total += spent;
    }
}

void Ledger::end_stretch(ThreadState& state) {
    charge(state);
    if (const Duration alone = std::exchange(state.alone, {}); alone > Duration{}) {
        stretches.add({.thread = state.id,
                       .end = Clock::now(),
                       .total = alone,
                       .serial = alone,
                       .largest_piece = alone});
    }
}

void Ledger::begin_collecting() {
    ThreadState& state = own_state();
    charge(state);
    ++state.collecting;
}

void Ledger::end_collecting() {
    ThreadState& state = own_state();
    end_stretch(state);
    --state.collecting;
}

void Ledger::begin_waiting() {
    ThreadState& state = own_state();
    if (state.waiting == 0 && state.is_charged()) {
        charge(state);
    }
    ++state.waiting;
}

void Ledger::end_waiting() {
    ThreadState& state = own_state();
    if (state.waiting == 1 && state.is_charged()) {
        charge(state);
    }
    --state.waiting;
}

void Ledger::begin_task(const void* pool, const char* function) {
    ThreadState& state = own_state();
    end_stretch(state);
    ++state.offering;
    Task& task = task_of(pool);
    task.function = function;
    task.work = {};
}

void Ledger::end_task(const void* pool) {
    ThreadState& state = own_state();
    --state.offering;
    const Task& task = task_of(pool);
    stretches.add({.thread = state.id,
                   .end = Clock::now(),
                   .task = task.function,
                   .total = task.work.total,
                   .serial = std::max(task.work.largest_piece, task.work.held.longest()),
                   .largest_piece = task.work.largest_piece});
}

void Ledger::join_task(const void* pool) {
    ThreadState& state = own_state();
    state.is_helper = state.offering == 0;
    charge(state);
    state.task = &task_of(pool);
    state.work = {};
}

void Ledger::leave_task() {
    end_piece();
    ThreadState& state = own_state();
    Task& task = *std::exchange(state.task, nullptr);
    while (task.merging.test_and_set()) {
        sched_yield();
    }
    task.work.total += state.work.total;
    task.work.largest_piece = std::max(task.work.largest_piece, state.work.largest_piece);
    task.work.held.add(state.work.held);
    task.merging.clear();
    state.last_reading = clock_();
}

void Ledger::end_piece() {
    ThreadState& state = own_state();
    if (state.task != nullptr) {
        charge(state);
        state.work.largest_piece =
            std::max(state.work.largest_piece, std::exchange(state.piece, {}));
    }
}

void Ledger::mark_boundary() {
    if (ThreadState& state = own_state(); state.task == nullptr && state.is_charged()) {
        end_stretch(state);
    }
}

void Ledger::name_phase(std::string_view name, Instant start, Instant end) {
    labels.add({.thread = own_state().id, .start = start, .end = end, .name = name});
}

void Ledger::name_step(std::string_view name, Duration length) {
    const Instant start = Clock::now() - length;
    mark_boundary();
    labels.add({own_state().id, start, Clock::now(), name, true});
}

void Ledger::count_lock(const void* lock) {
    const ThreadState& state = own_state();
    locks.count(lock, call_site(), state.id, state.is_charged());
}

// The time that a lock is held is the worker's total at the end, less that at the start.
void Ledger::has_locked(const void* lock, const CallSite& site) {
    ThreadState& state = own_state();
    locks.count(lock, site, state.id, state.is_charged());
    if (state.task != nullptr) {
        charge(state);
        state.work.held.add(lock, -state.work.total);
    }
}

void Ledger::will_unlock(const void* lock) {
    if (ThreadState& state = own_state(); state.task != nullptr) {
        charge(state);
        state.work.held.add(lock, state.work.total);
    }
}

} // namespace scaling
