#pragma once

#include "object/slot.hpp"

#include <tenure/root.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

namespace tenure::detail {

class RootTable;

/// About a thousand slots of a RootTable.
///
/// One thread at a time has *claimed* a page. It takes slots from the page's free list, and puts
/// those that it frees back there, with no atomic read-modify-write. Any other thread frees a slot
/// by zeroing its count of owners, and the next claim sweeps it into the list.
class RootPage {
public:
    static constexpr std::size_t bytes = 16 * kib;

    static RootPage& of(const void* slot) {
        return *pointer_to<RootPage>(align_down(address_of(slot), bytes));
    }

    RootPage(RootTable& owner, Span own_heap) : table{owner}, heap{own_heap} {}

    // For the thread that has claimed the page, while no pause runs.

    [[nodiscard]] bool has_free_slot() const { return first_free_ != nullptr; }

    [[nodiscard]] bool is_next_slot_remembered(unsigned parity) const {
        return has_free_slot() && has_bit(index_of(*first_free_), parity);
    }

    RootSlot& take_slot(ColouredWord word, unsigned parity) {
        remember(*first_free_, parity);
        return take_remembered_slot(word);
    }

    RootSlot& take_remembered_slot(ColouredWord word) {
        RootSlot& slot = *first_free_;
        first_free_ = next_free(slot);
        store_slot(&slot.word, word);
        // Release pairs with a collector's load of the count, after which it reads the word.
        slot.owners.store(1, std::memory_order_release);
        return slot;
    }

    /// The link looks like an integer, so a concurrent marker that is at this slot ignores it.
    void put_in_free_list(RootSlot& slot) {
        // Relaxed pairs with nothing: only this thread reuses the slot.
        slot.owners.store(0, std::memory_order_relaxed);
        store_slot(&slot.word, ColouredWord{address_of(first_free_) | immediate_bit});
        first_free_ = &slot;
    }

    /// Fills the empty free list with every slot that has no owners.
    void sweep();

    /// Gives up the claim, once the free list is empty.
    void leave();

    // For any thread.

    /// Frees a slot whose count of owners is zero. If the heap has ended, this may unmap the page.
    void note_freed_slot();

    /// The write barrier of a Root, for a running mutator that has found its masks untripped, or
    /// has polled, in this Uninterrupted scope. `parity` is that of its young mark colour.
    void point(RootSlot& slot, ColouredWord word, unsigned parity) {
        store_slot(&slot.word, word);
        remember(slot, parity);
    }

    /// Whether a collection that began now would scan `slot`. For the verifier.
    [[nodiscard]] bool is_remembered(const RootSlot& slot) const {
        const std::size_t index = index_of(slot);
        return std::ranges::any_of(remembered, [&](const Remembered& set) {
            return set.is_listed && (set.bits[index / 64] >> index % 64 & 1) != 0;
        });
    }

    void remember(const RootSlot& slot, unsigned parity) {
        if (!has_bit(index_of(slot), parity)) {
            add_to_remembered(index_of(slot), parity);
        }
    }

    // For collectors. They call `visit(Word*)` for slots that are in use.

    template <class Visit>
    void for_each(Visit&& visit) {
        if ((state_ & ~offered_bit) != heaps_hold) {
            for (RootSlot& slot : slots_) {
                visit_if_used(slot, visit);
            }
        }
    }

    /// Empties one remembered set, to which `visit` may add again.
    template <class Visit>
    void drain_remembered(unsigned parity, Visit&& visit) {
        Remembered& set = remembered[parity];
        set.is_listed = false;
        for (std::size_t word = 0; word < set.bits.size(); ++word) {
            for (std::uint64_t bits = set.bits[word] == 0 ? 0 : set.bits[word].exchange(0);
                 bits != 0; bits &= bits - 1) {
                const std::size_t index = word * 64 + static_cast<unsigned>(std::countr_zero(bits));
                visit_if_used(slots_[index - header_bytes / sizeof(RootSlot)], visit);
            }
        }
    }

    /// At the heap's end: nulls the Roots that remain, and unmaps the page unless there are any.
    void abandon();

    /// This page's part of a remembered set.
    struct Remembered {
        std::array<std::atomic<std::uint64_t>, bytes / sizeof(RootSlot) / 64> bits{};
        std::atomic<RootPage*> next{nullptr}; ///< in the table's list of pages that have bits
        std::atomic<bool> is_listed{false};
    };

    RootTable& table;
    const Span heap;          ///< here, where making a Root finds it with the fewest loads
    RootPage* next = nullptr; ///< in the list of all pages, and constant once it is there
    std::atomic<RootPage*> next_offered{nullptr};
    std::array<Remembered, 2> remembered;

private:
    static constexpr std::size_t header_bytes = 7 * cache_line_bytes;
    static constexpr std::size_t capacity = (bytes - header_bytes) / sizeof(RootSlot);
    static constexpr std::uint32_t heaps_hold = 1;
    static constexpr std::uint32_t offered_bit = 1U << 31;

    /// Counted from the start of the page, header and all, which saves a subtraction.
    static std::size_t index_of(const RootSlot& slot) {
        return address_of(&slot) % bytes / sizeof(RootSlot);
    }

    [[nodiscard]] bool has_bit(std::size_t index, unsigned parity) const {
        // Relaxed: only a collection clears the bit, and its pause or handshake orders that.
        return (remembered[parity].bits[index / 64].load(std::memory_order_relaxed) >> index % 64 &
                1) != 0;
    }

    static RootSlot* next_free(const RootSlot& slot) {
        return pointer_to<RootSlot>(load_slot(&slot.word).bits() & ~immediate_bit);
    }

    template <class Visit>
    static void visit_if_used(RootSlot& slot, Visit& visit) {
        if (slot.owners != 0) {
            visit(&slot.word);
        }
    }

    void add_to_remembered(std::size_t index, unsigned parity);
    void offer_if_roomy(std::uint32_t state);
    void drop_holds(std::uint32_t count);

    RootSlot* first_free_ = nullptr;

    /// Counts the holds on the page: the heap's, and one for each slot in use or in the free list.
    /// `offered_bit` is set while it is claimed, or waits in the table for a claim.
    alignas(cache_line_bytes) std::atomic<std::uint32_t> state_{heaps_hold | offered_bit};

    alignas(cache_line_bytes) std::array<RootSlot, capacity> slots_{};
};

static_assert(sizeof(RootPage) == RootPage::bytes);

} // namespace tenure::detail
