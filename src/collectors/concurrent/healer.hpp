#pragma once

#include "collectors/concurrent/epochs.hpp"
#include "collectors/concurrent/generation.hpp"
#include "heap/heap_thread.hpp"

namespace tenure::detail {

/// The slow path of ZGC's and C4's barriers, which their markers share.
///
/// Invariant "good word": a word with no stale bit holds its target's current address. If that
/// generation is being marked, the target will be marked before the marking ends: it is on its way
/// to the marker, or was reachable in the snapshot, or was born since.
class Healer {
public:
    Healer(HeapMemory& memory, Generation& young, Generation& old)
        : memory_{memory}, young_{young}, old_{old} {}

    /// The forwarding table that a stale word must go through, and its generation. A region can
    /// have a table in both, if the young generation reused it after an old relocation. The word's
    /// colour tells which applies: only a word from before the old flip has a stale old remap bit.
    [[nodiscard]] std::pair<Forwarding*, Generation*> table_for(ColouredWord word,
                                                                Epochs epochs) const {
        const Word stale = epochs.stale_bits(word);
        if ((stale & colour::old_remap) != 0) {
            if (Forwarding* const table = old_.relocator.set.find(word.stale_target())) {
                return {table, &old_};
            }
        }
        if ((stale & colour::young_remap) != 0) {
            return {young_.relocator.set.find(word.stale_target()), &young_};
        }
        return {};
    }

    /// For a word that is not null.
    TENURE_INLINE Address remap(ColouredWord word, Epochs epochs, CopyBuffers& copies) const {
        const auto [table, generation] = table_for(word, epochs);
        return table == nullptr
                   ? word.stale_target().unmoved()
                   : generation->relocator.forward(*table, word.stale_target(), copies);
    }

    [[nodiscard]] bool is_young_object(Address object) const {
        return is_young(memory_.regions.kind_at(object));
    }

    /// Remaps, and has the target marked if need be.
    TENURE_INLINE Address resolve(ColouredWord word, Epochs epochs, BarrierBuffers& buffers) const {
        if (!word.has_target()) {
            return 0;
        }
        const Address target = remap(word, epochs, buffers.copies);
        shade(target, is_young_object(target), epochs, buffers);
        return target;
    }

    TENURE_INLINE void shade(Address object, bool young, Epochs epochs,
                             BarrierBuffers& buffers) const {
        Generation& generation = young ? young_ : old_;
        if (generation.needs_marking(object, epochs)) {
            (young ? buffers.shaded_young : buffers.shaded_old).shade(generation.marker, object);
        }
    }

    /// The word is armed, since healing does not put the slot in the card table, and so the next
    /// store must. A Root has no card, and its word is not armed, but stays lent.
    [[nodiscard]] TENURE_INLINE ColouredWord healed(Slot slot, ColouredWord word, Address target,
                                                    bool young, Epochs epochs) const {
        const Word arming = memory_.regions.span().contains(slot.address())
                                ? colour::unlogged
                                : word.bits() & colour::lent;
        const Word colour = target == 0 ? present_bit : epochs.colour_for(young);
        return ColouredWord{target, colour | arming};
    }

    /// Replaces `word`, unless a store or another healer came first.
    TENURE_INLINE void repair(Slot slot, ColouredWord word, Address target, bool young,
                              Epochs epochs) const {
        replace_slot(slot, word, healed(slot, word, target, young, epochs));
    }

    void flush(BarrierBuffers& buffers) const {
        buffers.shaded_young.flush(young_.marker);
        buffers.shaded_old.flush(old_.marker);
    }

private:
    HeapMemory& memory_;
    Generation& young_;
    Generation& old_;
};

} // namespace tenure::detail
