#pragma once

#include "object/slot.hpp"
#include "os/mapped_vector.hpp"
#include "threads/worker_pool.hpp"

#include <array>
#include <atomic>
#include <span>

namespace tenure::detail {

/// A reference that is not strong. It is kept outside the heap, so no tracer needs a special case.
///
/// Its three words are set once. After that a collector only updates them to where their targets
/// have moved, or clears them, as the end of a scope may too. Only a collector frees a cell: when
/// its owner has died, or after the program has dropped it.
struct Cell {
    enum class Kind : std::uint8_t {
        free,
        dropped, ///< no longer used, and freed by the next collection

        // `owner` is a Reference object, and `key` its referent.
        soft,
        weak,
        phantom,
        due,      ///< cleared by a collection or a scope, and to be queued if the owner lives
        pending,  ///< on its way to its ReferenceQueue; `owner` is strong
        inactive, ///< cleared, and queued if it had a queue

        entry, ///< an ephemeron: `value` lives if `owner` and `key` both do

        // These have only a key.
        finalizer,
        finalizing, ///< `key` is strong until the finalizer has run
        interned,   ///< cleared as late as a phantom reference
        plain,      ///< cleared as early as a weak reference
        aging,      ///< the same, for a string that is too young to be deduplicated
    };

    /// The cell that `word` is in.
    static Cell& around(const Word* word);

    [[nodiscard]] bool is_in_use() const { return kind > Kind::dropped; }

    std::atomic<Kind> kind; ///< stored last, so it publishes the rest
    bool has_queue;
    /// Unless 0, its key or value may belong to a scope of that thread: see Loans.
    std::atomic<std::uint32_t> lender;
    /// Soft: when it was last used. Finalizer: the action. Aging: the collections it has survived.
    std::atomic<std::uint64_t> extra;
    Word owner;
    Word key;
    Word value;
};

/// Describes 16 KB of cells: the unit that a thread takes for itself and that a worker processes.
/// It is kept apart from them, so their memory can be given back. All zeros is an empty page.
class alignas(cache_line_bytes) CellPage {
public:
    static constexpr std::size_t bytes = 16 * kib;
    static constexpr std::size_t capacity = bytes / sizeof(Cell);

    static CellPage& of(const Cell* cell);
    [[nodiscard]] std::span<Cell> cells() const;

    template <class Visit>
    void for_each(Visit& visit) const {
        for (Cell& cell : cells()) {
            if (cell.is_in_use()) {
                visit(cell);
            }
        }
    }

    /// Has the next young collection look at this page. Call it after changing a cell.
    void note_young() {
        if (!concerns_young_) {
            concerns_young_ = true;
        }
    }

    /// Undoes note_young(), and returns whether that was called. Call it before reading the cells.
    bool take_young_note() { return concerns_young_.exchange(false); }

    /// For a collector, with cells of this page.
    void free(std::span<Cell* const> unused);

private:
    friend class CellTable;

    [[nodiscard]] bool try_claim() { return !claimed_ && !claimed_.exchange(true); }

    std::atomic<bool> claimed_; ///< by a thread that fills it, or by one that gives it back
    std::atomic<bool> concerns_young_;
    bool resident_; ///< guarded by the claim
    std::atomic<std::uint32_t> in_use_;
};

/// A heap's cells. It has no lock: each thread fills a page that it has claimed, while collectors,
/// one at a time, read and free cells in any page.
class CellTable {
public:
    /// A thread's place in the page that it is filling.
    class Cache {
        friend class CellTable;
        CellPage* page_ = nullptr;
        std::uint32_t next_ = 0;
        std::uint32_t made_ = 0;
    };

    struct Content {
        Cell::Kind kind = Cell::Kind::plain;
        bool has_queue = false;
        std::uint64_t extra = 0;
        ColouredWord owner{};
        ColouredWord key{};
        ColouredWord value{};
    };

    CellTable() = default;
    ~CellTable();
    CellTable(const CellTable&) = delete;
    CellTable& operator=(const CellTable&) = delete;

    /// Returns null if the system refuses memory. The caller is a mutator that cannot be stopped.
    Cell* add(Cache& cache, const Content& content);

    /// The caller will not use `cell` again.
    static void drop(Cell* cell);

    /// How many cells were made since a collection last listed the pages. A page's cells count only
    /// once its thread has filled it.
    [[nodiscard]] std::size_t new_count() const { return new_count_; }
    std::size_t reset_new_count() { return new_count_.exchange(0); }

    /// Lists the pages that are not empty: with `only_young`, just those that note_young() has
    /// flagged.
    void list_pages(bool only_young, MappedVector<CellPage*>& pages);

    /// For a collector that has freed cells: has threads fill those before the table grows.
    void offer_freed_cells() { search_from_ = nullptr; }

    /// Gives the memory of empty pages back to the system.
    void release_empty_pages();

    /// Calls `visit(Cell&)` for each cell that is in use.
    template <class Visit>
    void for_each(Visit&& visit) {
        for_each_page([&](const CellPage& page) { page.for_each(visit); });
    }

    /// The same in a pause, shared among the workers.
    template <class Visit>
    void for_each(WorkerPool& workers, Visit&& visit) {
        MappedVector<CellPage*> pages;
        for_each_page([&](CellPage& page) { pages.push_back(&page); });
        if (!pages.empty()) {
            workers.for_each_index(pages.size(), [&](std::size_t i) { pages[i]->for_each(visit); });
        }
    }

private:
    friend class CellPage;

    /// The start of an aligned mapping. The cells of `pages[i]` are i + 1 pages further on.
    struct Segment {
        static constexpr std::size_t bytes = mib;
        static Segment& around(const void* address) {
            return *pointer_to<Segment>(align_down(address_of(address), bytes));
        }

        std::array<CellPage, bytes / CellPage::bytes - 1> pages;
        std::atomic<Segment*> next;
    };

    template <class Visit>
    void for_each_page(Visit&& visit) {
        for (Segment* segment = first_; segment != nullptr; segment = segment->next) {
            for (CellPage& page : segment->pages) {
                if (page.in_use_ != 0) {
                    visit(page);
                }
            }
        }
    }

    static Segment* follow_or_extend(std::atomic<Segment*>& link);
    CellPage* claim_page();
    Cell* take_free_cell(Cache& cache);

    std::atomic<Segment*> first_{nullptr};
    /// Where the search for a page with room goes on, or null for the first segment.
    std::atomic<Segment*> search_from_{nullptr};
    std::atomic<std::size_t> new_count_{0};
};

inline Cell& Cell::around(const Word* word) {
    return *pointer_to<Cell>(address_of(word) - address_of(word) % CellPage::bytes % sizeof(Cell));
}

inline CellPage& CellPage::of(const Cell* cell) {
    using Segment = CellTable::Segment;
    return Segment::around(cell).pages[address_of(cell) % Segment::bytes / bytes - 1];
}

inline std::span<Cell> CellPage::cells() const {
    const CellTable::Segment& segment = CellTable::Segment::around(this);
    const auto index = static_cast<std::size_t>(this - segment.pages.data());
    return {pointer_to<Cell>(address_of(&segment) + (index + 1) * bytes), capacity};
}

} // namespace tenure::detail
