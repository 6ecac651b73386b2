#include "references/cell_table.hpp"

namespace tenure::detail {

void CellPage::free(std::span<Cell* const> unused) {
    for (Cell* const cell : unused) {
        // Release pairs with the load in take_free_cell(), after which a thread overwrites the
        // cell.
        cell->kind.store(Cell::Kind::free, std::memory_order_release);
    }
    in_use_ -= static_cast<std::uint32_t>(unused.size());
}

CellTable::~CellTable() {
    for (Segment* segment = first_; segment != nullptr;) {
        const Address start = address_of(std::exchange(segment, segment->next));
        os::unmap({start, start + Segment::bytes});
    }
}

CellTable::Segment* CellTable::follow_or_extend(std::atomic<Segment*>& link) {
    static_assert(sizeof(Segment) <= CellPage::bytes);
    Segment* linked = link;
    if (linked != nullptr) {
        return linked;
    }
    const Address start = os::try_map(Segment::bytes, Segment::bytes);
    if (start == 0) {
        return link;
    }
    // Neighbouring segments could otherwise merge into huge pages, which would make discarded pages
    // resident again.
    os::use_huge_pages({start, start + Segment::bytes}, false);
    auto* const segment = new (pointer_to(start)) Segment{};
    if (link.compare_exchange_strong(linked, segment)) {
        return segment;
    }
    os::unmap({start, start + Segment::bytes});
    return linked;
}

CellPage* CellTable::claim_page() {
    // A fuller page would cost more to search, and to look at in the next pause, than it saves.
    constexpr std::size_t fullest = CellPage::capacity * 3 / 4;
    Segment* from = search_from_;
    for (Segment* segment = from != nullptr ? from : follow_or_extend(first_); segment != nullptr;
         segment = follow_or_extend(segment->next)) {
        for (CellPage& page : segment->pages) {
            if (page.in_use_ <= fullest && page.try_claim()) {
                page.resident_ = true;
                search_from_.compare_exchange_strong(from, segment);
                return &page;
            }
        }
    }
    return nullptr;
}

Cell* CellTable::take_free_cell(Cache& cache) {
    for (;;) {
        if (cache.page_ != nullptr) {
            const std::span<Cell> cells = cache.page_->cells();
            while (cache.next_ < cells.size()) {
                if (Cell& cell = cells[cache.next_++]; cell.kind == Cell::Kind::free) {
                    ++cache.made_;
                    return &cell;
                }
            }
            cache.page_->claimed_ = false;
            new_count_ += cache.made_;
        }
        cache = {};
        cache.page_ = claim_page();
        if (cache.page_ == nullptr) {
            return nullptr;
        }
    }
}

Cell* CellTable::add(Cache& cache, const Content& content) {
    Cell* const cell = take_free_cell(cache);
    if (cell == nullptr) {
        return nullptr;
    }
    ++cache.page_->in_use_;
    cell->has_queue = content.has_queue;
    cell->extra.store(content.extra, std::memory_order_relaxed); // the store of `kind` orders it
    cell->lender.store(0, std::memory_order_relaxed);            // and this
    store_slot(&cell->owner, content.owner);
    store_slot(&cell->key, content.key);
    store_slot(&cell->value, content.value);
    cell->kind = content.kind;
    cache.page_->note_young();
    return cell;
}

void CellTable::drop(Cell* cell) {
    cell->kind = Cell::Kind::dropped;
    CellPage::of(cell).note_young();
}

void CellTable::list_pages(bool only_young, MappedVector<CellPage*>& pages) {
    new_count_ = 0;
    pages.clear();
    for_each_page([&](CellPage& page) {
        if (page.concerns_young_ || !only_young) {
            pages.push_back(&page);
        }
    });
}

// A discarded page reads as zeros, which are free cells, so it is safe if a collector is still
// reading it.
void CellTable::release_empty_pages() {
    const auto claim_if_empty = [](CellPage& page) {
        if (page.in_use_ != 0 || !page.try_claim()) {
            return false;
        }
        if (page.in_use_ == 0 && std::exchange(page.resident_, false)) {
            return true;
        }
        page.claimed_ = false;
        return false;
    };
    // The first segment stays, so a program that uses few cells never faults them in again.
    const Segment* const first = first_;
    for (Segment* segment = first == nullptr ? nullptr : first->next.load(); segment != nullptr;
         segment = segment->next) {
        const std::span<CellPage> pages = segment->pages;
        for (std::size_t start = 0, end = 0; start < pages.size(); start = ++end) {
            while (end < pages.size() && claim_if_empty(pages[end])) {
                ++end;
            }
            if (end != start) {
                const Address from = address_of(pages[start].cells().data());
                os::release_pages({from, from + (end - start) * CellPage::bytes});
            }
            for (CellPage& page : pages.subspan(start, end - start)) {
                page.claimed_ = false;
            }
        }
    }
}

} // namespace tenure::detail
