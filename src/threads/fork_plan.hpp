#pragma once

#include "os/thread.hpp"
#include "threads/turn_lock.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace tenure::detail {

/// The steps to take after one fork(). Before it, each part that other threads may be using adds
/// its own: locks to release, state to reset in the child, and threads to restart there.
///
/// A child starts no thread and does no work until it uses the heap: most children only call
/// exec(), and some, such as unshare(), need to have a single thread.
class ForkPlan {
public:
    using Step = std::function<void()>;
    using Steps = std::vector<Step>;

    /// Takes a lock now, so that what it guards is whole in the child, and releases it in both.
    template <class Mutex>
    void hold(Mutex& lock) {
        lock.lock();
        in_both([&lock] { lock.unlock(); });
    }
    void hold(TurnLock& lock) {
        lock.lock();
        in_parent_.emplace_back([&lock] { lock.unlock(); });
        renew(lock);
    }

    /// Constructs `state` anew in the child. For a lock or a condition variable that a thread which
    /// the child lacks may have been using, and that guards no data which that thread changes.
    template <class T>
    void renew(T& state) {
        in_child([&state] { std::construct_at(&state); });
    }

    void restart(os::Thread& thread) {
        in_child([&thread] { thread.note_fork(); });
        on_first_use([&thread] { thread.revive(); });
    }

    void in_both(const Step& step) {
        in_parent_.push_back(step);
        in_child(step);
    }

    /// These run latest first, so one may take a lock that was held after it was added.
    void in_child(Step step) { in_child_.push_back(std::move(step)); }

    /// For when the child first needs the heap. These run in order, and again if one throws.
    void on_first_use(Step step) { on_first_use_.push_back(std::move(step)); }
    Steps take_first_use_steps() { return std::exchange(on_first_use_, {}); }

    void finish(bool is_child) const {
        const Steps& steps = is_child ? in_child_ : in_parent_;
        std::for_each(steps.rbegin(), steps.rend(), [](const Step& step) { step(); });
    }

private:
    Steps in_parent_;
    Steps in_child_;
    Steps on_first_use_;
};

} // namespace tenure::detail
