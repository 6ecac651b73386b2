#pragma once

#include "object/slot.hpp"
#include "os/mapped_vector.hpp"

#include <array>
#include <mutex>

namespace tenure::detail {

/// A reference that is not strong. It is kept outside the heap, so no tracer needs a special case.
///
/// Its words are set once. After that they are only brought up to date or cleared. Only a collector
/// frees a cell: when its owner has died, or after it was dropped.
struct Cell {
    enum class Kind : std::uint8_t {
        free,
        dropped,

        // `owner` is a Reference, and `key` its referent.
        soft,
        weak,
        phantom,
        due,     ///< cleared by the running collection, and to be queued if the owner lives
        pending, ///< on its way to its queue; `owner` is strong
        inactive,

        entry, ///< of a WeakMap: `value` lives if `owner` and `key` both do

        // These have only a key.
        finalizer,
        finalizing, ///< `key` is strong until the finalizer has run
        interned,   ///< cleared as late as a phantom reference
        plain,      ///< cleared as early as a weak one
        aging,      ///< the same, for a string that is too young to be deduplicated
    };

    [[nodiscard]] bool is_in_use() const { return kind > Kind::dropped; }

    std::atomic<Kind> kind;
    bool has_queue;
    /// Soft: when it was last used. Finalizer: the action. Aging: the collections it has survived.
    std::atomic<std::uint64_t> extra;
    Word owner;
    Word key;
    Word value;
};

/// A heap's cells. Collectors read it without the lock, one at a time.
class CellTable {
public:
    struct Block {
        static constexpr std::size_t bytes = 16 * kib;
        static Block& of(const Cell* cell) {
            return *pointer_to<Block>(align_down(address_of(cell), bytes));
        }

        Block* next;
        /// Set after a cell here is made or dropped, and while one points to a young object.
        std::atomic<bool> concerns_young;
        std::atomic<std::uint32_t> in_use;
        std::array<Cell, bytes / sizeof(Cell) - 1> cells;
    };

    struct Content {
        Cell::Kind kind = Cell::Kind::plain;
        bool has_queue = false;
        std::uint64_t extra = 0;
        Word owner = 0;
        Word key = 0;
        Word value = 0;
    };

    CellTable() = default;
    ~CellTable();
    CellTable(const CellTable&) = delete;
    CellTable& operator=(const CellTable&) = delete;

    /// Returns null if the system refuses memory. The caller is a mutator that cannot be stopped.
    Cell* add(const Content& content);

    /// The caller will not use `cell` again.
    static void drop(Cell* cell);

    void free(std::span<Cell* const> cells);

    /// How many were made since the last collection looked at the table.
    [[nodiscard]] std::size_t new_count() const { return new_count_; }
    std::size_t reset_new_count() { return new_count_.exchange(0); }

    void list_blocks(bool only_young, MappedVector<Block*>& blocks);

    template <class Visit>
    void for_each(Visit&& visit) {
        for (Block* block = head_; block != nullptr; block = block->next) {
            for (Cell& cell : block->cells) {
                if (cell.is_in_use()) {
                    visit(cell);
                }
            }
        }
    }

private:
    bool grow();

    std::mutex lock_;
    std::atomic<Block*> head_{nullptr};
    MappedVector<Cell*> free_;
    std::atomic<std::size_t> new_count_{0};
};

} // namespace tenure::detail
