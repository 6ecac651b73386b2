#include "roots/root_page.hpp"

#include "os/memory.hpp"
#include "os/rules.hpp"
#include "roots/root_table.hpp"

namespace tenure::detail {

void RootPage::sweep() {
    TENURE_RULE(!has_free_slot(), "a page of Roots is swept only when its free list is empty");
    std::uint32_t found = 0;
    for (std::size_t index = capacity; index-- > 0;) {
        if (slots_[index].owners == 0) {
            put_in_free_list(slots_[index]);
            ++found;
        }
    }
    state_ += found;
}

void RootPage::leave() { offer_if_roomy(state_ &= ~offered_bit); }

// Offering comes first, while this slot's hold keeps the page, and so the table, from being freed.
void RootPage::note_freed_slot() {
    offer_if_roomy(state_);
    drop_holds(1);
}

// A sweep reads every slot, so it waits until it will find a quarter of them free.
void RootPage::offer_if_roomy(std::uint32_t state) {
    if (state <= capacity / 4 * 3 && (state_.fetch_or(offered_bit) & offered_bit) == 0) {
        table.offer(*this);
    }
}

void RootPage::add_to_remembered(std::size_t index, unsigned parity) {
    Remembered& set = remembered[parity];
    set.bits[index / 64] |= std::uint64_t{1} << index % 64;
    if (!set.is_listed && !set.is_listed.exchange(true)) {
        table.list_as_remembered(*this, parity);
    }
}

void RootPage::abandon() {
    for (RootSlot& slot : slots_) {
        if (slot.owners != 0) {
            store_slot(&slot.word, ColouredWord{null_word});
            slot.outlived_heap = true;
        }
    }
    std::uint32_t holds = heaps_hold;
    for (const RootSlot* slot = first_free_; slot != nullptr; slot = next_free(*slot)) {
        ++holds;
    }
    drop_holds(holds);
}

void RootPage::drop_holds(std::uint32_t count) {
    if (((state_ -= count) & ~offered_bit) == 0) {
        RootTable& owner = table;
        os::unmap({address_of(this), address_of(this) + bytes});
        owner.drop_hold();
    }
}

} // namespace tenure::detail
