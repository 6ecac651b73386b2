#include "strings/text_table.hpp"

#include "barriers/cells.hpp"
#include "threads/attachments.hpp"

#include <tenure/detail/hashing.hpp>
#include <tenure/string.hpp>

namespace tenure::detail {

// A collector that has found an interned object dead may yet revive it for a finalizer.
void* TextTable::read(Cell& cell) const {
    if (kind_ != Cell::Kind::interned) {
        return read_cell(cell.key);
    }
    for (os::Backoff backoff;;) {
        if (void* const object = read_interned(cell.key); object != nullptr || is_cleared(&cell)) {
            return object;
        }
        const Suspension suspension;
        backoff.wait();
    }
}

void TextTable::forget_cleared() {
    std::erase_if(cells_, [](const auto& entry) {
        const bool cleared = is_cleared(entry.second);
        if (cleared) {
            drop_cell(entry.second);
        }
        return cleared;
    });
    constexpr std::size_t least = 1024;
    tidy_at_ = 2 * cells_.size() + least;
}

void* TextTable::find(std::string_view text, void* otherwise) {
    const Pin pin{text.data()};
    const std::uint64_t hash = hash_bytes(text);
    const std::lock_guard lock{lock_};
    for (auto [entry, end] = cells_.equal_range(hash); entry != end;) {
        void* const object = read(*entry->second);
        if (object == nullptr) {
            drop_cell(entry->second);
            entry = cells_.erase(entry);
        } else if (same_text(text_of_(object), text)) {
            return object;
        } else {
            ++entry;
        }
    }
    if (otherwise != nullptr) {
        if (cells_.size() >= tidy_at_) {
            forget_cleared();
        }
        cells_.emplace(hash, make_cell({.kind = kind_, .key = otherwise}));
    }
    return otherwise;
}

} // namespace tenure::detail
