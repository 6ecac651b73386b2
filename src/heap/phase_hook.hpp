#pragma once

#include "heap/phase.hpp"
#include "threads/fork_plan.hpp"

#include <functional>
#include <memory>
#include <mutex>

namespace tenure::detail {

/// Lets a test hold a concurrent cycle at a Phase, for as long as the test's function blocks.
class PhaseHook {
public:
    using Function = std::function<void(Phase)>;

    /// The caller is not a running mutator.
    void set(Function function) {
        auto shared = function ? std::make_shared<Function>(std::move(function)) : nullptr;
        const std::lock_guard lock{lock_};
        function_.swap(shared);
    }

    void reach(Phase phase) {
        std::unique_lock lock{lock_};
        if (const auto function = function_) {
            lock.unlock();
            (*function)(phase);
        }
    }

    void prepare_fork(ForkPlan& plan) { plan.renew(lock_); }

private:
    std::mutex lock_;
    std::shared_ptr<Function> function_;
};

} // namespace tenure::detail
