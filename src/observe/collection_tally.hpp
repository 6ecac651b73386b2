#pragma once

#include "observe/observer.hpp"
#include "observe/pause_buckets.hpp"
#include "os/clock.hpp"
#include "threads/fork_plan.hpp"

#include <mutex>
#include <optional>

namespace tenure::detail {

/// Sums up a heap's events for the counter file and the metrics. It neither allocates nor writes,
/// so a slow disk never delays the thread that publishes them.
class CollectionTally final : public Observer {
public:
    /// In the order of HotSpot's collectors 0 to 2.
    enum Column { young, full, concurrent };

    struct Total {
        std::uint64_t count = 0;
        Duration time{};
    };

    struct Recent {
        std::string_view name; ///< empty if there have been fewer
        std::string_view cause;
        Duration start{};
        Duration duration{};
        std::size_t used_before = 0;
        std::size_t used_after = 0;
    };

    struct Figures {
        std::array<Total, 3> totals{};
        std::array<Recent, 6> recent{}; ///< pauses, or C4's checkpoints; the latest is first
        std::string_view cause;         ///< of the cycle of ZGC or C4 that is running
        std::string_view last_cause;
        std::optional<Ages> ages;
        PauseBuckets stops; ///< one stop of the threads may hold several pauses
    };

    explicit CollectionTally(bool moves_concurrently) : moves_concurrently_{moves_concurrently} {}

    void on_event(const HeapEvent& event) override;

    /// Any thread may call it.
    [[nodiscard]] Figures figures() const;

    /// The highest `allocated_bytes` that any thread has passed. A heap's own figure falls when a
    /// thread hands back a buffer, and Prometheus would take a fall for a restart from zero.
    [[nodiscard]] std::uint64_t peak_allocation(std::uint64_t allocated_bytes) const;

    /// No event is being published.
    void prepare_fork(ForkPlan& plan) { plan.renew(lock_); }

private:
    void count(const Event& event);
    void follow_cycle(const Event& event);
    [[nodiscard]] Column column_of(const Event& event) const;

    const bool moves_concurrently_;
    mutable std::mutex lock_;
    Figures figures_;
    Duration stop_so_far_{};
    mutable std::uint64_t peak_allocation_ = 0;
    std::optional<std::uint64_t> major_id_;
    std::string_view major_cause_; ///< a minor cycle may run inside a major one
    std::string_view minor_cause_;
};

} // namespace tenure::detail
