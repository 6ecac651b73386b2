#include "runtime/background_collection.hpp"

namespace tenure::detail {

void BackgroundCollection::change(State from, State to) {
    if (std::uint32_t expected = from; state_.compare_exchange_strong(expected, to)) {
        os::wake_all(state_);
    }
}

void BackgroundCollection::request() {
    if (state_ != stopped) {
        thread_.start();
        change(idle, running);
    }
}

void BackgroundCollection::wait(Duration limit) const {
    const Instant start = Clock::now();
    for (Duration waited{}; is_running() && waited < limit; waited = Clock::now() - start) {
        os::wait_while_equal(state_, running, limit - waited);
    }
}

void BackgroundCollection::stop() {
    state_ = stopped;
    os::wake_all(state_);
    thread_.join();
}

void BackgroundCollection::prepare_fork(ForkPlan& plan) {
    plan.restart(thread_);
    plan.in_child([this] { change(running, idle); });
}

void BackgroundCollection::serve() {
    for (std::uint32_t state = state_; state != stopped; state = state_) {
        if (state == idle) {
            os::wait_while_equal(state_, idle);
            continue;
        }
        core_.collect(Scope::whole, cause_);
        tasks_queued_ = core_.finalizers.queued_count();
        change(running, idle);
    }
}

} // namespace tenure::detail
