#pragma once

#include "collectors/background/old_cycles.hpp"
#include "collectors/generational/card_barriers.hpp"

namespace tenure::detail {

/// Card marking, and on top of it the SATB barrier: during a marking, the first store to a slot
/// shades the object that the slot pointed to. It also asks for refinement when cards pile up.
class G1Barriers final : public Barriers {
public:
    G1Barriers(GenerationalHeap& heap, OldCycles& cycles)
        : cards_{heap.core.memory}, marker_{heap.marker}, cycles_{cycles} {}

    Address heal(HeapThread& thread, Slot slot, ColouredWord word) override {
        return cards_.heal(thread, slot, word);
    }

    Address before_store(HeapThread& thread, Slot slot, ColouredWord word) override {
        shade(thread, word);
        if (++thread.remembered_slots % slots_per_report == 0 &&
            (dirty_slots_ += slots_per_report) >= refine_at_) {
            dirty_slots_ = 0;
            cycles_.thread.want_refinement();
        }
        return cards_.before_store(thread, slot, word);
    }

    // An object that only a cell held is not in the SATB snapshot, so it is shaded as the program
    // gets it.
    Address read_cell(HeapThread& thread, Slot /*slot*/, ColouredWord word) override {
        shade(thread, word);
        return word.good_target();
    }

    CardTable& cards_for(const HeapThread& thread) override { return cards_.cards_for(thread); }

    /// Hands what a thread has shaded to the marker. The caller owns the thread's record.
    static void flush_shaded(Mutator& mutator) {
        HeapThread& thread = HeapThread::of(mutator);
        thread.barrier.shaded_old.flush(static_cast<G1Barriers&>(thread.core.barriers()).marker_);
    }

    /// Refinement is requested once this many slots have been remembered since the last pause or
    /// refinement.
    void refine_after(std::size_t slots) { refine_at_ = std::max(slots, 4 * slots_per_report); }
    void refine_no_sooner_than(std::size_t slots) { raise_to(refine_at_, slots); }
    void note_cards_drained() { dirty_slots_ = 0; }

private:
    /// Threads count their remembered slots in batches of this size.
    static constexpr std::size_t slots_per_report = 256;

    void shade(HeapThread& thread, ColouredWord word) {
        if (cycles_.marking.is_marking()) {
            if (const Address target = cycles_.marking.unmarked_target(word)) {
                thread.barrier.shaded_old.shade(marker_, target);
            }
        }
    }

    CardBarriers cards_;
    Marker& marker_;
    OldCycles& cycles_;
    std::atomic<std::size_t> dirty_slots_{0};
    std::atomic<std::size_t> refine_at_{0};
};

} // namespace tenure::detail
