#pragma once

#include "collectors/concurrent/cycle_demand.hpp"
#include "collectors/concurrent/marking.hpp"
#include "collectors/concurrent/relocation.hpp"
#include "os/callback.hpp"

namespace tenure::detail {

/// Runs the phases of a cycle in order on the calling thread, and reports the cycle.
class Cycles {
public:
    struct Parts {
        ColouredHeap& heap;
        PhaseChanges& changes;
        WeakCells& cells;
        CycleDemand& demand;
        MemoryWaits& waits;
        const VerifyRules& rules;
    };

    /// `before_young` is called under the young lock at the start of each young cycle.
    Cycles(const Parts& parts, Callback<void()> before_young)
        : heap_{parts.heap}, core_{heap_.core}, demand_{parts.demand}, waits_{parts.waits},
          rules_{parts.rules}, has_checkpoints_{parts.changes.is_pauseless()},
          before_young_{before_young}, marking_{heap_, parts.changes, parts.cells},
          relocation_{heap_, parts.changes, waits_} {}

    /// Under the young lock.
    void run_minor(Cause cause);

    /// Under both locks: the young part of a major cycle.
    Cycle start_major(Cause cause);

    /// Under the old lock alone: the rest of that cycle, beside which minor ones may run.
    void finish_major(const Cycle& cycle);

    /// Under the old lock alone: a major cycle that finds all garbage.
    void run_complete_major(Cause cause, bool thorough, bool needs_fixed_room = false);

    /// Under both locks. As CollectorPolicy::inspect().
    void inspect(const Callback<void()>& action);

    // For any thread.
    [[nodiscard]] bool major_runs() const { return major_runs_; }
    [[nodiscard]] Instant last_major_start() const { return last_major_start_; }

private:
    Cycle begin(bool major, Cause cause);
    void end(const Cycle& cycle);
    void run_young(const Cycle& cycle);
    void publish(Event::Kind kind, const Cycle& cycle);
    void verify_between_cycles(bool flag, const char* when);

    ColouredHeap& heap_;
    HeapCore& core_;
    CycleDemand& demand_;
    MemoryWaits& waits_;
    const VerifyRules& rules_;
    const bool has_checkpoints_;
    const Callback<void()> before_young_;
    ConcurrentMarking marking_;
    ConcurrentRelocation relocation_;
    std::atomic<bool> major_runs_{false};
    std::atomic<Instant> last_major_start_{Clock::now()};
};

} // namespace tenure::detail
