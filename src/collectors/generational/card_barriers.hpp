#pragma once

#include "heap/collector_policy.hpp"

namespace tenure::detail {

/// The barriers of a collector that moves objects only in pauses.
///
/// Loads need none. A pause arms the slots of old objects, so the first store to such a slot takes
/// the slow path, which puts the slot in the card table: the young generation's remembered set.
class CardBarriers final : public Barriers {
public:
    explicit CardBarriers(HeapMemory& memory) : memory_{memory} {}

    Address heal(HeapThread& /*thread*/, Slot slot, ColouredWord word) override {
        replace_slot(slot, word, ColouredWord{word.good_target(), present_bit});
        return word.good_target();
    }

    Address before_store(HeapThread& thread, Slot slot, ColouredWord word) override {
        if (is_old(memory_.regions.kind_at(slot.address()))) {
            cards_for(thread).add(slot);
        }
        return word.good_target();
    }

    CardTable& cards_for(const HeapThread& /*thread*/) override { return memory_.remembered(); }

private:
    HeapMemory& memory_;
};

} // namespace tenure::detail
