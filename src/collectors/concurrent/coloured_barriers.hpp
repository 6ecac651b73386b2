#pragma once

#include "collectors/concurrent/weak_cells.hpp"

namespace tenure::detail {

/// The barriers of ZGC and C4. A thread judges each word by its own colours, which may be a flip
/// behind those of other threads.
class ColouredBarriers final : public Barriers {
public:
    ColouredBarriers(ColouredHeap& heap, WeakCells& cells)
        : memory_{heap.memory}, healer_{heap.healer}, cells_{cells} {}

    Address heal(HeapThread& thread, Slot slot, ColouredWord word) override {
        const Epochs view{thread.masks};
        const Address target = healer_.resolve(word, view, thread.barrier);
        healer_.repair(slot, word, target, target != 0 && healer_.is_young_object(target), view);
        return target;
    }

    // Resolving the overwritten word shades its target, which is the SATB barrier.
    Address before_store(HeapThread& thread, Slot slot, ColouredWord word) override {
        if (is_old(memory_.regions.kind_at(slot.address()))) {
            cards_for(thread).add(slot);
        }
        const Epochs view{thread.masks};
        return view.stale_bits(word) == 0 ? word.good_target()
                                          : healer_.resolve(word, view, thread.barrier);
    }

    Address read_cell(HeapThread& thread, Slot slot, ColouredWord word) override {
        return cells_.read(thread, slot, word);
    }

    // One table is filled while the young marking scans the other.
    CardTable& cards_for(const HeapThread& thread) override {
        return memory_.cards[Epochs{thread.masks}.parity(colour::young_mark)];
    }

private:
    HeapMemory& memory_;
    const Healer& healer_;
    WeakCells& cells_;
};

} // namespace tenure::detail
