#include "spaces/remembered_sets.hpp"

namespace tenure::detail {

RememberedSets::RememberedSets(const Regions& regions, CardTable& noted)
    : regions_{regions}, noted_{noted}, max_chunks_{regions.max_bytes() / 100 * 3 / sizeof(Chunk)},
      limits_(regions.count()), lists_(regions.count()) {}

void RememberedSets::watch(std::size_t region, std::uint32_t max_cards) {
    limits_[region] = max_cards;
}

std::uint32_t RememberedSets::take_chunk() {
    if (free_chunks_ != 0) {
        return std::exchange(free_chunks_, chunks_[free_chunks_].older);
    }
    if (chunks_.empty()) {
        chunks_.reserve(max_chunks_);
        chunks_.push_back({});
    }
    if (chunks_.size() == max_chunks_) {
        return 0;
    }
    chunks_.push_back({});
    return static_cast<std::uint32_t>(chunks_.size() - 1);
}

void RememberedSets::add_to(std::size_t region, Slot slot) {
    if (!noted_.contains(slot)) {
        noted_.add(slot);
    }
    const auto card =
        static_cast<std::uint32_t>((slot.address() - regions_.span().start) / block_bytes);
    List& list = lists_[region];
    if (list.cards != 0 && chunks_[list.newest].cards[list.newest_count() - 1] == card) {
        return;
    }
    if (list.cards % per_chunk == 0) {
        const std::uint32_t chunk = list.cards < limits_[region] ? take_chunk() : 0;
        if (chunk == 0) {
            forget(region);
            return;
        }
        chunks_[chunk].older = std::exchange(list.newest, chunk);
        list.oldest = list.cards == 0 ? chunk : list.oldest;
    }
    chunks_[list.newest].cards[list.cards++ % per_chunk] = card;
}

void RememberedSets::clear(std::size_t region) {
    if (List& list = lists_[region]; list.cards != 0) {
        const std::lock_guard lock{free_lock_};
        chunks_[list.oldest].older = std::exchange(free_chunks_, list.newest);
        list = {};
    }
}

void RememberedSets::forget(std::size_t region) {
    if (is_watched(region)) {
        clear(region);
        limits_[region] = 0;
    }
}

} // namespace tenure::detail
