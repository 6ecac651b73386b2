#include "strings/text_table.hpp"

#include "barriers/cells.hpp"

#include <tenure/detail/hashing.hpp>
#include <tenure/string.hpp>

namespace tenure::detail {

void TextTable::Shard::forget_cleared() {
    TENURE_HOLDS(lock);
    std::erase_if(cells, [](const auto& entry) {
        const bool cleared = is_cleared(entry.second);
        if (cleared) {
            drop_cell(entry.second);
        }
        return cleared;
    });
    constexpr std::size_t least = 16;
    tidy_at = 2 * cells.size() + least;
}

void* TextTable::find(std::string_view text, void* otherwise) {
    const StackPin pin{text.data()};
    const std::uint64_t hash = hash_bytes(text);
    Shard& shard = shards_[hash >> (64 - shard_bits)];
    const std::lock_guard lock{shard.lock};
    for (auto [entry, end] = shard.cells.equal_range(hash); entry != end;) {
        Cell& cell = *entry->second;
        void* const object =
            kind_ == Cell::Kind::interned ? read_interned(cell) : read_cell(cell.key);
        if (object == nullptr) {
            drop_cell(&cell);
            entry = shard.cells.erase(entry);
        } else if (same_text(text_of_(object), text)) {
            return object;
        } else {
            ++entry;
        }
    }
    if (otherwise != nullptr) {
        if (shard.cells.size() >= shard.tidy_at) {
            shard.forget_cleared();
        }
        std::unique_ptr<Cell, decltype(&drop_cell)> cell{
            make_cell({.kind = kind_, .key = otherwise}), drop_cell};
        shard.cells.emplace(hash, nullptr)->second = cell.get();
        std::ignore = cell.release();
    }
    return otherwise;
}

void TextTable::prepare_fork(ForkPlan& plan) {
    for (Shard& shard : shards_) {
        shard.lock.prepare_fork(plan);
    }
}

} // namespace tenure::detail
