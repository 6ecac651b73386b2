#pragma once

#include "collectors/concurrent/epochs.hpp"
#include "collectors/concurrent/generation.hpp"
#include "heap/heap_thread.hpp"

namespace tenure::detail {

/// The slow path of ZGC's and C4's barriers, which their markers share.
///
/// Invariant "good word": a word with no stale bit holds its target's current address, and if that
/// generation is being marked, the target is marked or on its way to the marker.
class Healer {
public:
    Healer(HeapMemory& memory, Generation& young, Generation& old)
        : memory_{memory}, young_{young}, old_{old} {}

    /// The table that a stale word must go through, and whose it is. A region can be in both sets,
    /// if the young generation reused it; only words from before the old flip have that bit stale.
    [[nodiscard]] std::pair<Forwarding*, Generation*> table_for(Word word, Epochs epochs) const {
        const Word stale = epochs.stale_bits(word);
        if ((stale & colour::old_remap) != 0) {
            if (Forwarding* const table = old_.relocator.set.find(target_of(word))) {
                return {table, &old_};
            }
        }
        if ((stale & colour::young_remap) != 0) {
            return {young_.relocator.set.find(target_of(word)), &young_};
        }
        return {};
    }

    /// For a word that is not null.
    TENURE_INLINE Address remap(Word word, Epochs epochs, CopyBuffers& copies) const {
        const auto [table, generation] = table_for(word, epochs);
        return table == nullptr ? target_of(word)
                                : generation->relocator.forward(*table, target_of(word), copies);
    }

    [[nodiscard]] bool is_young_object(Address object) const {
        return is_young(memory_.regions.kind_at(object));
    }

    /// Remaps, and has the target marked if need be.
    TENURE_INLINE Address resolve(Word word, Epochs epochs, BarrierBuffers& buffers) const {
        if (target_of(word) == 0) {
            return 0;
        }
        const Address target = remap(word, epochs, buffers.copies);
        shade(target, is_young_object(target), buffers);
        return target;
    }

    TENURE_INLINE void shade(Address object, bool young, BarrierBuffers& buffers) const {
        Generation& generation = young ? young_ : old_;
        if (generation.needs_marking(object)) {
            (young ? buffers.shaded_young : buffers.shaded_old).shade(generation.marker, object);
        }
    }

    /// Replaces `word`, unless a store or another healer came first. The result is armed, since
    /// only a store may vouch that its slot is remembered; a Root's is not, as it has no card.
    TENURE_INLINE void repair(Slot slot, Word word, Address target, bool young,
                              Epochs epochs) const {
        const Word arming = memory_.regions.span().contains(slot.address()) ? colour::unlogged : 0;
        const Word colour = target == 0 ? present_bit : epochs.colour_for(young);
        replace_slot(slot, word, coloured(target, colour | arming));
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

/// A marker's view of the slots of young objects, of Roots and of remembered slots. It heals them,
/// returns young targets, and passes old ones to the old generation's marker.
class YoungFollower {
public:
    /// `watched` are the bits whose staleness matters to this cycle.
    YoungFollower(const Healer& healer, const Generation& young, Epochs epochs, Word watched,
                  bool promote_all)
        : healer_{healer}, young_{young}, epochs_{epochs}, stale_{epochs.stale_bits(watched)},
          promote_all_{promote_all} {}

    ~YoungFollower() {
        healer_.flush(buffers);
        buffers.copies.retire();
    }

    YoungFollower(const YoungFollower&) = delete;
    YoungFollower& operator=(const YoungFollower&) = delete;

    TENURE_INLINE Address operator()(Slot slot) {
        const Word word = load_slot(slot);
        if ((word & stale_) == 0 || is_immediate(word)) {
            if (is_first_null(word) && may_be_promoted(slot)) [[unlikely]] {
                replace_slot(slot, word, colour::armed);
            }
            return 0;
        }
        const Address target =
            target_of(word) == 0 ? 0 : healer_.remap(word, epochs_, buffers.copies);
        const bool young = target != 0 && healer_.is_young_object(target);
        healer_.repair(slot, word, target, young, epochs_);
        if (young) {
            return young_.predates_marking(young_.memory.regions.index_of(target)) ? target : 0;
        }
        if (target != 0) {
            healer_.shade(target, false, buffers);
        }
        return 0;
    }

    BarrierBuffers buffers{Marker::Source::collector};

private:
    /// A first null passes every store barrier, so it is armed in the cycle that may promote it. A
    /// store that has already passed finishes before the next flip, which makes its word stale.
    [[nodiscard]] bool may_be_promoted(Slot slot) const {
        const Regions& regions = young_.memory.regions;
        return regions.span().contains(slot.address()) &&
               (promote_all_ || regions.kind_at(slot.address()) != RegionKind::eden);
    }

    const Healer healer_;
    const Generation& young_;
    const Epochs epochs_;
    const Word stale_;
    const bool promote_all_;
};

/// The old marker's view of a slot. The young marking that opened the cycle has healed every word
/// with a young colour, so the stale ones that are left point to old objects, and young flips do
/// not concern this marker.
class OldFollower {
public:
    OldFollower(const Healer& healer, const Generation& old, Epochs epochs)
        : healer_{healer}, old_{old}, epochs_{epochs}, stale_{epochs.stale_bits(colour::old_mark)} {
    }

    TENURE_INLINE Address operator()(Slot slot) {
        const Word word = load_slot(slot);
        if ((word & stale_) == 0 || target_of(word) == 0) {
            return 0;
        }
        const Address target = healer_.remap(word, epochs_, unused_);
        healer_.repair(slot, word, target, false, epochs_);
        return old_.predates_marking(old_.memory.regions.index_of(target)) ? target : 0;
    }

private:
    const Healer healer_;
    const Generation& old_;
    const Epochs epochs_;
    const Word stale_;
    CopyBuffers unused_; ///< the last relocation has settled every entry
};

} // namespace tenure::detail
