#pragma once

#include "spaces/card_table.hpp"

#include <mutex>

namespace tenure::detail {

/// For each watched region, the cards of other old regions that may point into it.
///
/// A list may name a card twice, or one whose memory has been reused. The table of noted slots,
/// which loses what is freed, says which of its words are still slots. A region whose list outgrows
/// its own limit, or all lists together 3% of the heap, stops being watched.
class RememberedSets {
public:
    RememberedSets(const Regions& regions, CardTable& noted);
    ~RememberedSets();
    RememberedSets(const RememberedSets&) = delete;
    RememberedSets& operator=(const RememberedSets&) = delete;

    /// For a region that is not watched. Any thread may call it, before the region has referrers.
    void watch(std::size_t region, std::uint32_t max_cards);
    [[nodiscard]] bool is_watched(std::size_t region) const { return limits_[region] != 0; }

    /// `slot`, of an old object, points to `target`. Any of the collector's threads may add.
    void add(Slot slot, Address target) {
        const std::size_t region = regions_.index_of(target);
        if (is_watched(region) && region != regions_.index_of(slot.address())) {
            add_to(region, slot);
        }
    }

    /// Empties the list, and goes on watching.
    void clear(std::size_t region);
    void forget(std::size_t region);

    [[nodiscard]] std::size_t card_count(std::size_t region) const { return lists_[region].cards; }
    [[nodiscard]] std::size_t peak_bytes() const { return used_links_ * sizeof(Link); }

    /// In a pause: calls `visit(Slot)` for the slots that point into `region`, until it is false.
    template <class Visit>
    void for_each_slot(std::size_t region, Visit&& visit) const {
        bool more = true;
        std::size_t count = lists_[region].newest_count();
        for (std::uint32_t at = lists_[region].newest; at != 0 && more; at = links_[at].older) {
            const auto cards = std::span{links_[at].cards}.first(std::exchange(count, per_link));
            for (const std::uint32_t card : cards) {
                __builtin_prefetch(pointer_to(start_of(card)));
            }
            for (const std::uint32_t card : cards) {
                for (const Address plane : slot_planes) {
                    const Address block = start_of(card) + plane;
                    for_each_bit(noted_.block(block), block, [&](Address slot) {
                        if (more && regions_.index_of(Slot{slot}.target()) == region) {
                            more = visit(Slot{slot});
                        }
                    });
                }
            }
        }
    }

private:
    static constexpr std::size_t per_link = 15;

    struct Link {
        std::uint32_t older;
        std::array<std::uint32_t, per_link> cards;
    };

    struct List {
        std::uint32_t newest = 0; ///< a link's index; the first link is never used
        std::uint32_t oldest = 0;
        std::uint32_t cards = 0;

        [[nodiscard]] std::size_t newest_count() const { return (cards - 1) % per_link + 1; }
    };

    void add_to(std::size_t region, Slot slot);
    [[nodiscard]] std::uint32_t take_link();

    [[nodiscard]] Address start_of(std::uint32_t card) const {
        return regions_.span().start + std::size_t{card} * block_bytes;
    }

    const Regions& regions_;
    CardTable& noted_;
    const std::size_t max_links_;
    std::vector<std::atomic<std::uint32_t>> limits_; ///< 0 for a region that is not watched
    std::vector<List> lists_;
    std::vector<std::mutex> list_locks_; ///< for adding; regions share them

    std::mutex pool_lock_;
    Link* links_ = nullptr; ///< mapped for the first list
    std::uint32_t used_links_ = 0;
    std::uint32_t free_links_ = 0;
};

} // namespace tenure::detail
