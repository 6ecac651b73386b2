#pragma once

#include <tenure/detail/cells.hpp>
#include <tenure/detail/elements.hpp>
#include <tenure/detail/probe_table.hpp>

#include <iterator>

namespace tenure::detail {

/// The value of an entry's cell. It may point to its key, like anything that it leads to.
template <class K, class V>
struct WeakEntry : std::pair<const K, V> {
    using Pair = std::pair<const K, V>;
    using Pair::Pair;
    using Fields = ExtendedBy<WeakEntry, tenure::Fields<WeakEntry, &Pair::first>, &Pair::second, V>;
};

/// Stands in for a large WeakMap as the owner of its cells, and lives as long as the map does.
///
/// A young collection looks at every cell whose owner is young, and a map that a local variable
/// points to is pinned, and so stays young. Its anchor is born old.
struct WeakMapAnchor : WholeObject {};

/// A WeakMap's storage is plain data. It keeps the hash, because a dead key cannot be asked.
struct WeakSlot {
    std::uint64_t hash;
    Cell* cell;
};

/// Walks the entries whose keys are alive. It keeps its map and its entry alive.
template <class Stored, class Entry>
class WeakMapIterator {
public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::remove_const_t<Entry>;
    using difference_type = std::ptrdiff_t;
    using pointer = Entry*;
    using reference = Entry&;

    struct Place {
        const void* map = nullptr;
        ProbeTable table{nullptr};
        Array<WeakSlot>* slots = nullptr;
        std::size_t index = ProbeTable::none;
    };

    /// The end of every map.
    WeakMapIterator() = default;
    WeakMapIterator(const Place& place, Stored* entry) noexcept : place_{place}, entry_{entry} {}

    /// The first entry at or after `place`.
    explicit WeakMapIterator(const Place& place) noexcept : place_{place} { seek(place.index); }

    operator WeakMapIterator<Stored, const Entry>() const noexcept { return as<const Entry>(); }

    Entry& operator*() const noexcept { return *entry_; }
    Entry* operator->() const noexcept { return entry_; }

    WeakMapIterator& operator++() noexcept {
        seek(place_.index + 1);
        return *this;
    }

    WeakMapIterator operator++(int) noexcept {
        const WeakMapIterator before = *this;
        ++*this;
        return before;
    }

    friend bool operator==(const WeakMapIterator& a, const WeakMapIterator& b) noexcept {
        return a.entry_ == b.entry_;
    }

    friend WeakMapIterator<Stored, value_type> unconst(const WeakMapIterator& iterator) noexcept {
        return iterator.as<value_type>();
    }

    friend std::size_t index_of(const WeakMapIterator& iterator) noexcept {
        return iterator.place_.index;
    }

private:
    template <class Other>
    [[nodiscard]] WeakMapIterator<Stored, Other> as() const noexcept {
        return {{place_.map, place_.table, place_.slots, place_.index}, entry_};
    }

    void seek(std::size_t index) noexcept {
        const StackPin owner{place_.map};
        for (entry_ = nullptr; entry_ == nullptr; index = place_.index + 1) {
            place_.index = place_.table.next_taken(index);
            if (place_.index == ProbeTable::none) {
                return;
            }
            entry_ = static_cast<Stored*>(read_entry_cell((*place_.slots)[place_.index].cell));
        }
    }

    Place place_;
    Stored* entry_ = nullptr;
};

} // namespace tenure::detail
