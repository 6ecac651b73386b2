#pragma once

#include "spaces/regions.hpp"
#include "spaces/side_table.hpp"

namespace tenure::detail {

/// A word can hold a wide slot or two narrow ones. Each of those positions is a *plane*, named by
/// the low bits of its slots' tagged addresses.
inline constexpr auto slot_planes = [] {
    if constexpr (compressed_refs) {
        return std::array<Address, 3>{0, narrow_tag, sizeof(NarrowWord) + narrow_tag};
    } else {
        return std::array<Address, 1>{0};
    }
}();

/// A set of slots. Each 512-byte card has a dirty byte, to find it quickly, and a mask of its slots
/// in each plane, so that scanning a card needs no object walk. A `block` parameter names one such
/// mask: it is a card's address plus a plane. Each region has a dirty byte too.
///
/// The dirty bytes may be set for an empty card. Threads add at any time. Relaxed accesses are
/// enough, because a pause or a handshake comes between the last addition that matters and a scan.
class CardTable {
public:
    explicit CardTable(const Regions& regions);

    void add(Slot slot) { add_block(slot.tagged(), bit_of(slot.tagged())); }

    void add_block(Address block, std::uint64_t slots) {
        if ((__atomic_load_n(&mask_of(block), __ATOMIC_SEQ_CST) & slots) != slots) {
            __atomic_fetch_or(&mask_of(block), slots, __ATOMIC_SEQ_CST);
        }
        store_relaxed(cards_[block], 1);
        std::uint8_t& region = dirty_regions_[regions_.index_of(block)];
        if (load_relaxed(region) == 0) {
            store_relaxed(region, 1);
        }
    }

    void add_all_slots(Object object) {
        object.for_each_slot([&](Slot slot) { add(slot); });
    }

    [[nodiscard]] std::uint64_t block(Address address) const {
        // Acquire pairs with add_block(). Refinement reads a listed slot before its handshake, and
        // must not find what that memory held before its object was made.
        return __atomic_load_n(&mask_of(address), __ATOMIC_ACQUIRE);
    }
    [[nodiscard]] bool contains(Slot slot) const {
        return (block(slot.tagged()) & bit_of(slot.address())) != 0;
    }
    [[nodiscard]] bool is_dirty(std::size_t region) const {
        return load_relaxed(dirty_regions_[region]) != 0;
    }

    /// Drops the slots in memory that is being freed. Others may be added meanwhile.
    void remove(Span span);
    void remove_block(Address block, std::uint64_t slots) {
        __atomic_fetch_and(&mask_of(block), ~slots, __ATOMIC_SEQ_CST);
    }

    /// Calls `visit(block, slots)` for each mask of the region that is not empty.
    template <class Visit>
    void for_each_card(std::size_t region, Visit&& visit) const {
        if (!is_dirty(region)) {
            return;
        }
        const Span span = span_of(region);
        for (Address group = span.start; group < span.end; group += 8 * block_bytes) {
            if (load_relaxed(*reinterpret_cast<const CardGroup*>(&cards_[group])) == 0) {
                continue;
            }
            for (Address at = group; at < group + 8 * block_bytes; at += block_bytes) {
                for (const Address plane : slot_planes) {
                    if (const std::uint64_t slots = block(at + plane); slots != 0) {
                        visit(at + plane, slots);
                    }
                }
            }
        }
    }

    /// Empties a region, calling `visit(Slot)` for each slot. Nobody adds to it meanwhile.
    template <class Visit>
    void drain(std::size_t region, Visit&& visit) {
        drain_cards(region, [&](Address at, std::uint64_t slots) {
            for_each_bit(slots, at, [&](Address slot) { visit(Slot{slot}); });
        });
    }

    template <class Visit>
    void drain_cards(std::size_t region, Visit&& visit) {
        if (!is_dirty(region)) {
            return;
        }
        for_each_card(region, [&](Address at, std::uint64_t slots) {
            store_relaxed(mask_of(at), 0);
            visit(at, slots);
        });
        cards_.clear(span_of(region));
        store_relaxed(dirty_regions_[region], 0);
    }

    void clear(std::size_t region) {
        drain_cards(region, [](Address, std::uint64_t) {});
    }

    void release(Span span) const {
        slots_.release(span);
        cards_.release(span);
    }

private:
    using CardGroup __attribute__((may_alias)) = std::uint64_t;

    [[nodiscard]] std::uint64_t& mask_of(Address block) const {
        return slots_[block][(block & narrow_tag) + (block >> 2 & narrow_tag)];
    }

    [[nodiscard]] Span span_of(std::size_t region) const {
        const Address start = regions_.span().start + (region << regions_.shift());
        return {start, start + regions_.region_bytes()};
    }

    const Regions& regions_;
    SideTable<std::array<std::uint64_t, slot_planes.size()>, 9> slots_;
    SideTable<std::uint8_t, 9> cards_;
    std::vector<std::uint8_t> dirty_regions_;
};

} // namespace tenure::detail
