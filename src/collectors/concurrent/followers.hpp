// What the markers of ZGC and C4 do with each slot that they meet.
#pragma once

#include "collectors/concurrent/healer.hpp"

namespace tenure::detail {

/// A marker's view of the slots of young objects, of Roots and of remembered slots. It heals them,
/// returns young targets, and passes old ones to the old generation's marker.
class YoungFollower {
public:
    /// `pairs` are the colour bits that this cycle's mark start flipped. `promotes_eden`: the cycle
    /// may promote objects that are still in eden.
    YoungFollower(const Healer& healer, const Generation& young, Epochs epochs, Word pairs,
                  bool promotes_eden)
        : healer_{healer}, young_{young}, epochs_{epochs}, stale_{epochs.stale_among(pairs)},
          promotes_eden_{promotes_eden} {}

    ~YoungFollower() {
        healer_.flush(buffers);
        buffers.copies.retire();
    }

    YoungFollower(const YoungFollower&) = delete;
    YoungFollower& operator=(const YoungFollower&) = delete;

    TENURE_INLINE Address operator()(Slot slot) { return follow<true>(slot); }

    /// For a slot of a dead object. No other thread can reach that, so healing it needs no
    /// compare-and-swap.
    TENURE_INLINE Address follow_unshared(Slot slot) { return follow<false>(slot); }

    /// For a remembered slot, in the young marking that opens an old one. If the slot now points to
    /// an old object, its mark colour stays stale: the old marker decides, if the holder is alive.
    /// Shading it here would let a dead old holder keep its target alive for this cycle.
    TENURE_INLINE Address follow_leaving_old(Slot slot) {
        const ColouredWord word = load_slot(slot);
        if (word.has_any(stale_) && word.has_target()) {
            const Address target = healer_.remap(word, epochs_, buffers.copies);
            if (!healer_.is_young_object(target)) {
                healer_.repair(slot, word, target, false, epochs_.flipped(colour::old_mark));
                return 0;
            }
        }
        return (*this)(slot);
    }

    BarrierBuffers buffers;

private:
    template <bool Shared>
    TENURE_INLINE Address follow(Slot slot) {
        const ColouredWord word = load_slot(slot);
        if (!word.has_any(stale_) || word.is_immediate()) {
            if (word.is_first_null() && may_be_promoted(slot)) [[unlikely]] {
                replace<Shared>(slot, word, ColouredWord{colour::armed});
            }
            return 0;
        }
        const Address target =
            !word.has_target() ? 0 : healer_.remap(word, epochs_, buffers.copies);
        const bool young = target != 0 && healer_.is_young_object(target);
        replace<Shared>(slot, word, healer_.healed(slot, word, target, young, epochs_));
        if (young) {
            return young_.predates_marking(young_.memory.regions.index_of(target)) ? target : 0;
        }
        if (target != 0) {
            healer_.shade(target, false, epochs_, buffers);
        }
        return 0;
    }

    template <bool Shared>
    TENURE_INLINE static void replace(Slot slot, ColouredWord word, ColouredWord by) {
        if constexpr (Shared) {
            replace_slot(slot, word, by);
        } else {
            store_slot(slot, by);
        }
    }

    /// A slot that has been null since its object was made passes every store barrier, so it must
    /// be armed in the cycle that may promote the object. A store that had already passed its
    /// barrier ends before the next flip, and that flip makes the stored word stale.
    [[nodiscard]] bool may_be_promoted(Slot slot) const {
        const Regions& regions = young_.memory.regions;
        return regions.span().contains(slot.address()) &&
               (promotes_eden_ || regions.kind_at(slot.address()) != RegionKind::eden ||
                regions[regions.index_of(slot.address())].has_captured);
    }

    const Healer healer_;
    const Generation& young_;
    const Epochs epochs_;
    const Word stale_;
    const bool promotes_eden_;
};

/// The old marker's view of a slot. The young marking that opened the cycle has healed every word
/// with a young colour, so the stale ones that are left point to old objects, and young flips do
/// not concern this marker.
class OldFollower {
public:
    OldFollower(const Healer& healer, const Generation& old, Epochs epochs)
        : healer_{healer}, old_{old}, epochs_{epochs}, stale_{
                                                           epochs.stale_among(colour::old_mark)} {}

    TENURE_INLINE Address operator()(Slot slot) {
        const ColouredWord word = load_slot(slot);
        if (!word.has_any(stale_) || !word.has_target()) {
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
