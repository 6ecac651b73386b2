#pragma once

#include "collectors/background/background_collector.hpp"

namespace tenure::detail {

/// CMS: young pauses promote into the gaps of an old generation that does not move.
///
/// 1. Initial mark, in the pause of a young collection: shade what the stacks and Roots hold.
/// 2. Mark. Each young pause saves the card table in the mod-union table, `memory.noted`.
/// 3. Preclean: mark from the mod-union table, the card table and the survivors.
/// 4. Abortable preclean: go on doing so until eden is half full.
/// 5. Remark, in a pause: mark from the stacks, the Roots, the young generation and both tables.
/// 6. Sweep.
/// 7. Reset: size the generations.
///
/// Invariant "incremental update": an old slot that was written after the marker read it, or that
/// then pointed to a young object, is in one of the two tables.
class CmsCollector final : public BackgroundCollector {
public:
    CmsCollector(HeapCore& heap);
    ~CmsCollector() override { stop_cycles(); }

private:
    void collect_for(Pause& pause, const Request& request, std::string_view cause) override;
    [[nodiscard]] std::string_view cause_of_full() const override;
    [[nodiscard]] std::size_t cycle_threshold(const OldRoom& room) const override;
    bool run_cycle() override;

    /// Returns false if it had to compact the heap.
    bool scavenge(Pause& pause, std::string_view cause);
    void save_cards();

    bool mark();
    bool preclean();
    bool preclean_until_midway();
    bool shade_saved_slots(const Interrupt& interrupt);
    void remark(Pause& pause);
};

} // namespace tenure::detail
