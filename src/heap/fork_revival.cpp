#include "heap/fork_revival.hpp"

#include "threads/attachments.hpp"

#include <iterator>

namespace tenure::detail {

void ForkRevival::begin_fork(ForkPlan& plan) {
    plan.hold(lock);
    steps_.clear();
}

void ForkRevival::defer_steps(ForkPlan& plan) {
    ForkPlan::Steps steps = plan.take_first_use_steps();
    std::move(steps.begin(), steps.end(), std::back_inserter(steps_));
    plan.in_child([this] { due_ = true; });
}

void ForkRevival::run() {
    const Suspension suspension;
    const std::lock_guard alone{lock};
    if (due_) {
        for (const ForkPlan::Step& step : steps_) {
            step();
        }
        due_ = false;
    }
}

} // namespace tenure::detail
