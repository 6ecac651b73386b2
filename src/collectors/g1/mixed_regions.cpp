#include "collectors/g1/mixed_regions.hpp"

#include "os/rules.hpp"

#include <limits>

namespace tenure::detail {

// A region whose remembered set has overflowed is no longer watched, and waits for a later cycle.
void MixedRegions::price() {
    TENURE_HOLDS(heap_.lock);
    candidates_.erase_if([&](std::size_t region) { return !memory_.sets.is_watched(region); });
    for (MixedCandidates::Candidate& candidate : candidates_.all()) {
        candidate.cost =
            model_.region_cost(candidate.live_bytes, memory_.sets.card_count(candidate.region));
    }
}

void MixedRegions::select(const OldMarking& marking, std::size_t heap_bytes) {
    for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
        const std::size_t live = memory_.regions[region].used;
        if (memory_.regions.kind(region) == RegionKind::old && marking.predates(region) &&
            candidates_.is_sparse(live)) {
            candidates_.add({region, live});
            memory_.sets.watch(region, std::numeric_limits<std::uint32_t>::max());
        }
    }
    price();
    candidates_.rank(heap_bytes, [&](std::size_t region) { memory_.sets.forget(region); });
    if (!candidates_.empty()) {
        // Nobody may allocate in a region while the rebuild walks it. The rebuild offers each fixed
        // region's holes again once it has passed it.
        heap_.generations.fixed.restart(marking.epoch());
        rebuilding_.restart(is_old);
    }
}

// Stores and promotions since the cleanup reach the sets through the card table and the evacuator.
bool MixedRegions::rebuild(WorkerPool& workers, const Interrupt& interrupt) {
    const auto note = [&](Slot slot) {
        const Address target = load_slot(slot).good_target();
        if (target != 0 && memory_.regions.kind_at(target) == RegionKind::old) {
            memory_.sets.add(slot, target);
        }
    };
    const auto reopen = [&](std::size_t region) {
        if (memory_.regions.kind(region) == RegionKind::fixed) {
            heap_.generations.fixed.add_holes_of(region);
        }
    };
    workers.run([&](unsigned /*worker*/) { rebuilding_.work(interrupt, note, reopen); });
    if (!rebuilding_.end_round()) {
        return false;
    }
    sets_complete_ = true;
    price();
    candidates_.rank(0, [](std::size_t /*region*/) {});
    return true;
}

double MixedRegions::take(const Regions::Usage& usage, double seconds_left,
                          MappedVector<std::size_t>& chosen) {
    price();
    const std::size_t room =
        minus_or_zero(memory_.regions.free_bytes(), heap_.generations.expected_survivors());
    const double cost =
        candidates_.take({.seconds = seconds_left,
                          .live_bytes = room / 2,
                          .urgent = usage.old_taken > heap_.core.config.max_heap_bytes / 8 * 7},
                         chosen);
    if (chosen.empty()) {
        drop(); // regions that never fit would keep every later cycle from starting
    }
    return cost;
}

void MixedRegions::drop() {
    candidates_.erase_if([&](std::size_t region) {
        memory_.sets.forget(region);
        return true;
    });
    rebuilding_.clear();
    sets_complete_ = false;
}

std::size_t MixedRegions::room_needed() const {
    const std::size_t wanted = 2 * (candidates_.quota() + 1) * memory_.regions.region_bytes();
    return candidates_.empty() ? 0 : std::min(wanted, memory_.regions.free_bytes() / 2);
}

} // namespace tenure::detail
