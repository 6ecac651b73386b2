#pragma once

#include "collectors/idle_policy.hpp"
#include "heap/heap_core.hpp"

namespace tenure::detail {

/// Collects for a program that has stopped allocating, and so would never get its memory back.
/// Its thread starts once the heap has grown, or at the first allocation if G1PeriodicGCInterval is
/// set.
class IdleCollector {
public:
    explicit IdleCollector(HeapCore& core);
    ~IdleCollector() { stop(); }
    IdleCollector(const IdleCollector&) = delete;
    IdleCollector& operator=(const IdleCollector&) = delete;

    /// For a running mutator that has taken memory.
    void notice_growth() {
        if (awaits_growth_ && (period_ != Duration{} || spare_bytes() >= IdlePolicy::least_bytes)) {
            start();
        }
    }

    /// The caller is not a running mutator.
    void stop();

    void prepare_fork(ForkPlan& plan) { plan.restart(thread_); }

private:
    /// The committed memory above -Xms: the most that a collection could give back.
    [[nodiscard]] std::size_t spare_bytes() const;
    void start() noexcept;
    void serve();

    HeapCore& core_;
    // Each is zero if its sort of collection is off.
    const Duration idle_delay_;
    const Duration period_;
    std::atomic<bool> awaits_growth_;
    os::FutexWord ending_{0};
    os::Thread thread_{"tenure-idle", [this] { serve(); }};
};

} // namespace tenure::detail
