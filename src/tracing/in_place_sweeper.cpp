#include "tracing/in_place_sweeper.hpp"

#include "tracing/sweep.hpp"

namespace tenure::detail {

void InPlaceSweeper::promote(std::size_t region, Space& to, std::size_t live_bytes) {
    memory_.regions[region].birth = to.birth();
    memory_.regions.set_kind(region, to.kind());
    promoted_bytes_ += live_bytes;
}

// Another worker may be promoting the target's region. That only makes a card needless.
void InPlaceSweeper::arm(Object promoted) {
    promoted.for_each_slot([&](Slot slot) {
        if (slot.holds_immediate()) {
            return;
        }
        slot.add_arming(colour::unlogged);
        if (const Address target = slot.target();
            target != 0 && (is_young(memory_.regions.kind_at(target)) ||
                            memory_.sets.is_watched(memory_.regions.index_of(target)))) {
            memory_.remembered().add(slot);
        }
    });
}

void InPlaceSweeper::sweep_nursery(std::size_t region, Space& nursery, Space& fixed) {
    const Span span = memory_.regions[region].span;
    const std::size_t marked_bytes = memory_.marks.count(span).bytes;
    const bool promotes = memory_.in_place.is_due(region, marked_bytes);
    if (promotes) {
        promote(region, fixed, marked_bytes);
        memory_.marks.for_each_live(span, [&](Span live) { arm(Object::starting_at(live.start)); });
    } else {
        swept_bytes_ += marked_bytes;
    }
    sweep_region(memory_, region, promotes ? &fixed : &nursery);
}

bool InPlaceSweeper::try_promote(std::size_t region, std::span<const Object> kept, bool all_last,
                                 Space& old) {
    std::size_t bytes = 0;
    for (const Object object : kept) {
        bytes += all_last || object.header().is_captured() ? object.size() : 0;
    }
    if (!memory_.in_place.is_due(region, bytes) || !memory_.in_place.affords_gaps(bytes)) {
        return false;
    }
    promote(region, old, bytes);
    for (const Object object : kept) {
        arm(object);
    }
    return true;
}

} // namespace tenure::detail
