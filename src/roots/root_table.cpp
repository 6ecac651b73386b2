#include "roots/root_table.hpp"

#include "os/memory.hpp"

#include <new>
#include <utility>

namespace tenure::detail {
namespace {

/// An address has at most 48 bits, so a page's number leaves 30 for the count of changes.
constexpr std::uint64_t offered_change = (std::uint64_t{1} << 48) / RootPage::bytes;

RootPage* top_of_offered(std::uint64_t stack) {
    return pointer_to<RootPage>(stack % offered_change * RootPage::bytes);
}

std::uint64_t offered_with_top(std::uint64_t stack, const RootPage* top) {
    return align_down(stack, offered_change) + offered_change + address_of(top) / RootPage::bytes;
}

} // namespace

void RootTable::Abandon::operator()(RootTable* table) const {
    for (RootPage* page = table->pages_; page != nullptr;) {
        std::exchange(page, page->next)->abandon();
    }
    table->drop_hold();
}

void RootTable::drop_hold() {
    if (--holds_ == 0) {
        delete this;
    }
}

RootPage* RootTable::claim_page(RootPage* exhausted, Span heap) {
    for (RootPage* page = exhausted;;) {
        if (page != nullptr) {
            page->leave();
        }
        page = take_offered();
        page = page != nullptr ? page : add_page(heap);
        if (page == nullptr) {
            return nullptr;
        }
        page->sweep();
        // A thread that was slow to offer the page may have done so after it filled up again.
        if (page->has_free_slot()) {
            return page;
        }
    }
}

RootPage* RootTable::add_page(Span heap) {
    const Address start = os::try_map(RootPage::bytes, RootPage::bytes);
    if (start == 0) {
        return nullptr;
    }
    ++holds_;
    auto* const page = new (pointer_to(start)) RootPage{*this, heap};
    page->next = pages_;
    while (!pages_.compare_exchange_weak(page->next, page)) {
    }
    return page;
}

// No page is unmapped while the heap lives, so it is safe to read the link of one that another
// thread has just taken.
RootPage* RootTable::take_offered() {
    for (std::uint64_t stack = offered_;;) {
        RootPage* const top = top_of_offered(stack);
        if (top == nullptr ||
            offered_.compare_exchange_weak(stack, offered_with_top(stack, top->next_offered))) {
            return top;
        }
    }
}

void RootTable::offer(RootPage& page) {
    std::uint64_t stack = offered_;
    do {
        page.next_offered = top_of_offered(stack);
    } while (!offered_.compare_exchange_weak(stack, offered_with_top(stack, &page)));
}

void RootTable::list_as_remembered(RootPage& page, unsigned parity) {
    RootPage* first = remembered_pages_[parity];
    do {
        page.remembered[parity].next = first;
    } while (!remembered_pages_[parity].compare_exchange_weak(first, &page));
}

} // namespace tenure::detail
