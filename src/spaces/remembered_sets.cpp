#include "spaces/remembered_sets.hpp"

namespace tenure::detail {

RememberedSets::RememberedSets(const Regions& regions, CardTable& noted)
    : regions_{regions}, noted_{noted}, max_links_{regions.max_bytes() / 100 * 3 / sizeof(Link)},
      limits_(regions.count()), lists_(regions.count()),
      list_locks_(std::min<std::size_t>(regions.count(), 1024)) {}

RememberedSets::~RememberedSets() {
    if (links_ != nullptr) {
        os::unmap({address_of(links_), address_of(links_ + max_links_)});
    }
}

void RememberedSets::watch(std::size_t region, std::uint32_t max_cards) {
    limits_[region] = max_cards;
}

// Returns 0 if the pool is used up, or the system refuses it.
std::uint32_t RememberedSets::take_link() {
    const std::lock_guard lock{pool_lock_};
    if (free_links_ != 0) {
        return std::exchange(free_links_, links_[free_links_].older);
    }
    if (links_ == nullptr) {
        links_ = pointer_to<Link>(os::try_map(max_links_ * sizeof(Link)));
        used_links_ = 1;
    }
    return links_ == nullptr || used_links_ == max_links_ ? 0 : used_links_++;
}

void RememberedSets::add_to(std::size_t region, Slot slot) {
    if (!noted_.contains(slot)) {
        noted_.add(slot);
    }
    const auto card =
        static_cast<std::uint32_t>((slot.address() - regions_.span().start) / block_bytes);
    const std::lock_guard lock{list_locks_[region % list_locks_.size()]};
    if (!is_watched(region)) {
        return; // another worker has just overflowed the list
    }
    List& list = lists_[region];
    // Drops duplicates. Workers' additions interleave, so the whole newest link is searched, not
    // just its last card.
    if (list.cards != 0) {
        const auto recent = std::span{links_[list.newest].cards}.first(list.newest_count());
        if (std::ranges::find(recent, card) != recent.end()) {
            return;
        }
    }
    if (list.cards % per_link == 0) {
        const std::uint32_t link = list.cards < limits_[region] ? take_link() : 0;
        if (link == 0) {
            forget(region);
            return;
        }
        links_[link].older = std::exchange(list.newest, link);
        list.oldest = list.cards == 0 ? link : list.oldest;
    }
    links_[list.newest].cards[list.cards++ % per_link] = card;
}

void RememberedSets::clear(std::size_t region) {
    if (List& list = lists_[region]; list.cards != 0) {
        const std::lock_guard lock{pool_lock_};
        links_[list.oldest].older = std::exchange(free_links_, list.newest);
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
