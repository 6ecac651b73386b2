#pragma once

#include "collectors/concurrent/coloured_heap.hpp"

namespace tenure::detail {

/// Remembers a promoted object's slots that may point to young objects. A later store takes the
/// barrier's slow path, which remembers its slot, since the flip has made those words stale. A
/// store to a never-written null skips that path, so such a slot is added too.
///
/// Most targets were promoted with their holder. Healing those words here, as a load would, spares
/// the next cycle a scan of them all.
inline void remember_young_slots(ColouredHeap& heap, Object promoted, BarrierBuffers& buffers) {
    const Epochs epochs = heap.epochs;
    const Healer& healer = heap.healer;
    CardTable& cards = heap.memory.cards[epochs.parity(colour::young_mark)];
    // Any other target would have to be copied now, and would be pinned if there were no room.
    const auto has_settled_target = [&](ColouredWord word) {
        if (!word.has_target() || !word.has_any(epochs.stale_among(colour::young_remap))) {
            return false;
        }
        const Forwarding* const table = healer.table_for(word, epochs).first;
        return table == nullptr || table->settled_address(word.stale_target().key()) != 0;
    };
    promoted.for_each_slot([&](Slot slot) {
        ColouredWord word = load_slot(slot);
        if (Epochs::has_young_bits(word) && has_settled_target(word)) {
            const Address target = healer.resolve(word, epochs, buffers);
            healer.repair(slot, word, target, healer.is_young_object(target), epochs);
            word = load_slot(slot);
        }
        if (Epochs::has_young_bits(word) || word.is_first_null()) {
            cards.add(slot);
        }
    });
}

} // namespace tenure::detail
