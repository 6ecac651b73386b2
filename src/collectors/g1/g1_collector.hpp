#pragma once

#include "collectors/background/background_collector.hpp"
#include "collectors/g1/g1_policy.hpp"
#include "collectors/g1/pause_model.hpp"
#include "collectors/g1/region_changes.hpp"

namespace tenure::detail {

/// G1: every pause evacuates as many regions as its goal allows, and a cycle finds the old regions
/// that are worth it.
///
/// 1. Concurrent start, a young pause: arm every slot, and shade what the stacks and Roots hold.
/// 2. Scan the root regions, which are that pause's survivors. The next pause finishes the rest.
/// 3. Mark.
/// 4. Remark, in a pause: mark what the barriers have shaded last.
/// 5. Scrub: turn the dead into fillers, which also tells how much of each region lives.
/// 6. Cleanup, in a pause: free the empty regions, and watch the sparse ones.
/// 7. Rebuild their remembered sets.
/// 8. Mixed pauses evacuate them along with the young generation.
///
/// Invariant "snapshot": what was reachable at 1 gets marked, because the first store to a slot
/// shades its old target. Regions taken after 1 are alive as a whole.
class G1Collector final : public BackgroundCollector {
public:
    G1Collector(HeapCore& heap);
    ~G1Collector() override { stop_cycles(); }

    Object take_humongous(HeapThread& thread, std::size_t bytes) override;
    Address before_store(HeapThread& thread, Slot slot, Word word) override;
    Address read_cell(HeapThread& thread, Slot slot, Word word) override;
    [[nodiscard]] bool has_complete_set(std::size_t region) const override;
    void after_pause() override;

private:
    void shade(HeapThread& thread, Word word);

    // g1_collector.cpp. The caller holds the lock.
    void collect_for(Pause& pause, const Request& request, std::string_view cause) override;
    [[nodiscard]] std::string_view cause_of_full() const override { return "G1 Compaction Pause"; }
    [[nodiscard]] std::size_t cycle_threshold(const OldRoom& room) const override;
    void plan_next() override;
    void on_pause() override;
    void before_full() override;
    void price_candidates();
    /// Returns the time that they are predicted to take.
    double choose_old_regions(const Regions::Usage& usage, double seconds_left);
    void limit_young();
    void drop_candidates();
    [[nodiscard]] bool is_mixing() const { return sets_complete_ && !candidates_.empty(); }

    // g1_cycle.cpp
    bool run_cycle() override;
    void do_chore() override;
    bool mark();
    void remark(Pause& pause);
    void cleanup();
    bool rebuild();
    static void flush_shaded(Mutator& mutator);

    /// What pauses are planned to take. The rest of the goal is for what no model foresees.
    const double aim_seconds_;
    PauseModel model_;
    MixedCandidates candidates_{config};
    MappedVector<std::size_t> old_regions_;
    RegionScan rebuilding_{memory};
    bool sets_complete_ = false;
    std::size_t survivor_bytes_ = 0;
    std::optional<RegionChanges> region_changes_;

    /// Slots remembered since the last pause or refinement, and how many of them call for one.
    std::atomic<std::size_t> dirty_slots_{0};
    std::atomic<std::size_t> refine_at_{0};
};

} // namespace tenure::detail
