#pragma once

#include "os/mapped_vector.hpp"
#include "os/work_probe.hpp"
#include "threads/fork_plan.hpp"

#include <tenure/root.hpp>

#include <array>
#include <memory>
#include <mutex>

namespace tenure::detail {

/// The slots behind a heap's Roots. It outlives the heap for as long as a Root does.
///
/// Collectors scan it without the lock. Only a running mutator fills a slot, but any thread frees
/// one, at any time: that only zeroes its count of owners.
class RootTable {
public:
    struct Abandon {
        void operator()(RootTable* table) const;
    };
    using Owner = std::unique_ptr<RootTable, Abandon>;

    static Owner make() { return Owner{new RootTable}; }
    static RootTable& of(const RootSlot* slot) { return *Block::of(slot).table; }

    /// Returns null if the system refuses memory. The caller is Uninterrupted, as for free().
    RootSlot* add(Word word);

    /// `slot` has no owners left. Returns the table if the caller must now delete it.
    [[nodiscard]] static RootTable* free(RootSlot* slot);

    void prepare_fork(ForkPlan& plan) { plan.hold(lock_); }

    /// Hands out the table's blocks, each to one of several threads.
    class Cursor;

    template <class Visit>
    void for_each(Visit&& visit);

    ~RootTable();
    RootTable(const RootTable&) = delete;
    RootTable& operator=(const RootTable&) = delete;

private:
    struct Block {
        static constexpr std::size_t bytes = 16 * kib;
        static constexpr std::size_t capacity = bytes / sizeof(RootSlot) - 2;
        static Block& of(const RootSlot* slot) {
            return *pointer_to<Block>(align_down(address_of(slot), bytes));
        }

        RootTable* table;
        Block* next;
        std::atomic<std::size_t> in_use;
        std::array<RootSlot, capacity> slots;
    };

    RootTable() = default;
    bool grow();

    std::mutex lock_;
    std::atomic<Block*> head_{nullptr};
    MappedVector<RootSlot*> free_;
    std::atomic<std::size_t> holders_{1}; ///< the heap, and the slots in use
    /// From then on the lock is not taken, since a fork no longer looks after it.
    std::atomic<bool> abandoned_{false};
};

class RootTable::Cursor {
public:
    explicit Cursor(const RootTable& table) : next_{table.head_.load()} {}

    /// Calls `visit(Word*)` for the Roots of one block, or returns false if none is left.
    template <class Visit>
    bool visit_block(Visit&& visit) {
        probe<&WorkProbe::end_piece>();
        Block* block = next_;
        while (block != nullptr && !next_.compare_exchange_weak(block, block->next)) {
        }
        if (block == nullptr) {
            return false;
        }
        if (block->in_use != 0) {
            for (RootSlot& slot : block->slots) {
                if (slot.owners != 0) {
                    visit(&slot.word);
                }
            }
        }
        return true;
    }

private:
    std::atomic<Block*> next_;
};

template <class Visit>
void RootTable::for_each(Visit&& visit) {
    for (Cursor cursor{*this}; cursor.visit_block(visit);) {
    }
}

} // namespace tenure::detail
