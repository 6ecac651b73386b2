#include "spaces/cell_table.hpp"

namespace tenure::detail {

CellTable::~CellTable() {
    for (Block* block = head_; block != nullptr;) {
        const Address start = address_of(std::exchange(block, block->next));
        os::unmap({start, start + Block::bytes});
    }
}

bool CellTable::grow() {
    static_assert(sizeof(Block) <= Block::bytes);
    const Address start = os::try_map(Block::bytes, Block::bytes);
    if (start == 0) {
        return false;
    }
    auto* const block = new (pointer_to(start)) Block{head_, {}, {}, {}};
    for (std::size_t i = block->cells.size(); i-- > 0;) {
        free_.push_back(&block->cells[i]);
    }
    head_ = block;
    return true;
}

Cell* CellTable::add(const Content& content) {
    const std::lock_guard lock{lock_};
    if (free_.empty() && !grow()) {
        return nullptr;
    }
    Cell* const cell = free_.pop_back();
    cell->has_queue = content.has_queue;
    cell->extra = content.extra;
    store_slot(&cell->owner, content.owner);
    store_slot(&cell->key, content.key);
    store_slot(&cell->value, content.value);
    cell->kind = content.kind;
    ++Block::of(cell).in_use;
    Block::of(cell).concerns_young = true;
    ++new_count_;
    return cell;
}

void CellTable::drop(Cell* cell) {
    cell->kind = Cell::Kind::dropped;
    Block::of(cell).concerns_young = true;
}

void CellTable::free(std::span<Cell* const> cells) {
    for (Cell* const cell : cells) {
        cell->kind = Cell::Kind::free;
        --Block::of(cell).in_use;
    }
    if (!cells.empty()) {
        const std::lock_guard lock{lock_};
        free_.append(cells);
    }
}

void CellTable::list_blocks(bool only_young, MappedVector<Block*>& blocks) {
    new_count_ = 0;
    blocks.clear();
    for (Block* block = head_; block != nullptr; block = block->next) {
        if (block->in_use != 0 && (block->concerns_young || !only_young)) {
            blocks.push_back(block);
        }
    }
}

} // namespace tenure::detail
