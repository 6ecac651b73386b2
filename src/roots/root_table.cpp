#include "roots/root_table.hpp"

#include "object/slot.hpp"

namespace tenure::detail {

RootTable::~RootTable() {
    for (Block* block = head_; block != nullptr;) {
        const Address start = address_of(std::exchange(block, block->next));
        os::unmap({start, start + Block::bytes});
    }
}

void RootTable::Abandon::operator()(RootTable* table) const {
    // Roots that outlive the heap read as null.
    table->for_each([](Word* word) {
        store_slot(word, present_bit);
        reinterpret_cast<RootSlot*>(word)->outlived_heap = true;
    });
    table->abandoned_ = true;
    if (--table->holders_ == 0) {
        delete table;
    }
}

bool RootTable::grow() {
    static_assert(sizeof(Block) <= Block::bytes);
    const Address start = os::try_map(Block::bytes, Block::bytes);
    if (start == 0) {
        return false;
    }
    auto* const block = new (pointer_to(start)) Block{this, head_, {}, {}};
    for (std::size_t i = Block::capacity; i-- > 0;) {
        free_.push_back(&block->slots[i]);
    }
    head_ = block;
    return true;
}

RootSlot* RootTable::add(Word word) {
    const std::lock_guard lock{lock_};
    if (free_.empty() && !grow()) {
        return nullptr;
    }
    RootSlot* const slot = free_.pop_back();
    ++holders_;
    ++Block::of(slot).in_use;
    store_slot(&slot->word, word);
    slot->owners = 1;
    return slot;
}

RootTable* RootTable::free(RootSlot* slot) {
    RootTable& table = of(slot);
    if (!table.abandoned_) {
        const std::lock_guard lock{table.lock_};
        --Block::of(slot).in_use;
        table.free_.push_back(slot);
    }
    return --table.holders_ == 0 ? &table : nullptr;
}

} // namespace tenure::detail
