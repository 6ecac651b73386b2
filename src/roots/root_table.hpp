#pragma once

#include "os/work_probe.hpp"
#include "roots/root_page.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <optional>

namespace tenure::detail {

/// The slots behind a heap's Roots, in pages. It outlives the heap for as long as a Root does.
///
/// It has no lock. Only a running mutator fills a slot, but any thread frees one, at any time, even
/// during a pause or a fork. A thread that a fork leaves behind can at worst lose a page.
///
/// A young collection scans only a *remembered set* of slots: those written since the last one, and
/// those that it then put back because their targets were young. ZGC and C4 drain a set while the
/// program runs, so there are two, and the parity of a thread's young mark colour says which one it
/// adds to. Under the other collectors that parity is always 0.
class RootTable {
public:
    struct Abandon {
        void operator()(RootTable* table) const;
    };
    using Owner = std::unique_ptr<RootTable, Abandon>;

    static Owner make() { return Owner{new RootTable}; }
    static RootTable& of(const RootSlot* slot) { return RootPage::of(slot).table; }

    /// Which remembered set takes `word`, to which a thread has just given its good colour.
    static unsigned parity_of(ColouredWord word) {
        return word.has_any(std::bit_floor(colour::young_mark)) ? 1 : 0;
    }

    /// Has the next young collection scan a slot that a cursor has visited.
    static void remember(const Word* word, unsigned parity = 0) {
        RootPage::of(word).remember(*reinterpret_cast<const RootSlot*>(word), parity);
    }

    static bool is_remembered(const Word* word) {
        return RootPage::of(word).is_remembered(*reinterpret_cast<const RootSlot*>(word));
    }

    /// Leaves `exhausted`, which may be null, and claims a page that has a free slot. Returns null
    /// if the system refuses memory. The caller is a running mutator in a slow path.
    RootPage* claim_page(RootPage* exhausted, Span heap);

    /// Hands out pages, each to one of the workers that share it.
    class Cursor;

    /// Calls `visit(Word*)` for every Root, on the calling thread.
    template <class Visit>
    void for_each(Visit&& visit) {
        for (RootPage* page = pages_; page != nullptr; page = page->next) {
            page->for_each(visit);
        }
    }

    RootTable(const RootTable&) = delete;
    RootTable& operator=(const RootTable&) = delete;

private:
    friend class RootPage;

    RootTable() = default;
    ~RootTable() = default;

    RootPage* add_page(Span heap);
    RootPage* take_offered();
    void offer(RootPage& page);
    void list_as_remembered(RootPage& page, unsigned parity);
    void drop_hold();

    std::atomic<RootPage*> pages_{nullptr};
    std::array<std::atomic<RootPage*>, 2> remembered_pages_{};
    /// A Treiber stack of pages with room: the top one's number, and a count of changes against
    /// ABA.
    std::atomic<std::uint64_t> offered_{0};
    std::atomic<std::size_t> holds_{1}; ///< the heap's, and one for each page
};

class RootTable::Cursor {
public:
    static Cursor over_all(const RootTable& table) { return {table.pages_, std::nullopt}; }

    /// Empties a remembered set. No mutator adds to it until every page has been visited, but a
    /// visitor may. The cursor must be run to its end.
    static Cursor over_remembered(RootTable& table, unsigned parity = 0) {
        return {table.remembered_pages_[parity].exchange(nullptr), parity};
    }

    /// Calls `visit(Word*)` for the Roots of one page, or returns false if none is left.
    template <class Visit>
    bool visit_page(Visit&& visit) {
        probe<&WorkProbe::end_piece>();
        RootPage* page = next_;
        while (page != nullptr && !next_.compare_exchange_weak(page, after(*page))) {
        }
        if (page == nullptr) {
            return false;
        }
        if (parity_) {
            page->drain_remembered(*parity_, visit);
        } else {
            page->for_each(visit);
        }
        return true;
    }

    template <class Visit>
    void visit_pages(Visit&& visit) {
        while (visit_page(visit)) {
        }
    }

private:
    Cursor(RootPage* first, std::optional<unsigned> parity) : next_{first}, parity_{parity} {}

    [[nodiscard]] RootPage* after(const RootPage& page) const {
        return parity_ ? page.remembered[*parity_].next.load() : page.next;
    }

    std::atomic<RootPage*> next_;
    const std::optional<unsigned> parity_; ///< none for all Roots
};

} // namespace tenure::detail
