#pragma once

#include "heap/heap_core.hpp"

namespace tenure::detail {

/// Collects the whole heap on a thread of its own, so that the mutator which asks need not wait for
/// a concurrent cycle. The thread starts with the first request.
class BackgroundCollection {
public:
    BackgroundCollection(HeapCore& core, Cause cause) : core_{core}, cause_{cause} {}
    ~BackgroundCollection() { stop(); }
    BackgroundCollection(const BackgroundCollection&) = delete;
    BackgroundCollection& operator=(const BackgroundCollection&) = delete;

    // No caller is a running mutator.

    /// Does nothing while one runs, or after stop(). Throws std::system_error.
    void request();

    /// Returns when none runs, or after `limit`.
    void wait(Duration limit) const;
    void stop();

    [[nodiscard]] bool is_running() const { return state_ == running; }

    /// The count of the finalizers' tasks when the last collection ended.
    [[nodiscard]] std::uint64_t tasks_queued() const { return tasks_queued_; }

    /// The child drops a request that was pending.
    void prepare_fork(ForkPlan& plan);

private:
    enum State : std::uint32_t { idle, running, stopped };

    void serve();
    void change(State from, State to);

    HeapCore& core_;
    const Cause cause_;
    os::FutexWord state_{idle};
    std::atomic<std::uint64_t> tasks_queued_{0};
    os::Thread thread_{"tenure-native", [this] { serve(); }};
};

} // namespace tenure::detail
