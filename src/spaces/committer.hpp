#pragma once

#include "os/callback.hpp"
#include "spaces/fault_ahead.hpp"
#include "spaces/free_regions.hpp"
#include "spaces/huge_pages.hpp"
#include "spaces/page_ledger.hpp"
#include "threads/fork_plan.hpp"

#include <mutex>

namespace tenure::detail {

/// Commits whole regions, and gives free ones back to the system, so that the ledger counts all
/// that may be resident, and that total stays within -Xmx.
class Committer {
public:
    /// `on_release` is told of free regions whose memory has gone back, while they are claimed.
    Committer(const Config& config, RegionMap& map, PageLedger& ledger, FreeRegions& free,
              Callback<void(Span)> on_release);

    // Any thread may call these two, and never waits for another.

    /// For the regions [first, end), which the caller has claimed and charged.
    void commit(std::size_t first, std::size_t end);

    /// Gives back spare regions if more than -Xmx is committed.
    void keep_within_limit();

    /// For a collector: gives back spare regions until `bytes` are committed or none is left.
    void uncommit_down_to(std::size_t bytes);

    /// For the Pager: faults in the next regions that growth would take. False if none is due.
    bool fault_in_next();

    void prepare_fork(ForkPlan& plan) {
        plan.hold(pager_lock_);
        plan.renew(faulting_);
    }

    /// No region from this one on has ever been resident, though -Xms may count it as committed.
    [[nodiscard]] std::size_t touched_end() const { return touched_end_; }

    HugePages huge_pages;
    FaultAhead fault_ahead;

private:
    void commit_initial(const Config& config);
    void commit_frame_of(std::size_t region);
    [[nodiscard]] bool release_groups(std::size_t group, std::size_t floor_bytes);
    void release_claimed(std::size_t first, std::size_t end);

    RegionMap& map_;
    PageLedger& ledger_;
    FreeRegions& free_;
    const bool pre_touch_;
    std::atomic<std::size_t> touched_end_{0};
    const Callback<void(Span)> on_release_;

    /// Keeps the Pager from committing while a collector gives memory back. No mutator takes it.
    std::mutex pager_lock_;
    std::atomic<unsigned> faulting_{0}; ///< the Pager's threads that are touching memory
};

} // namespace tenure::detail
