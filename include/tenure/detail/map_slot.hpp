#pragma once

#include <tenure/detail/elements.hpp>
#include <tenure/detail/probe_table.hpp>

#include <iterator>
#include <utility>

namespace tenure::detail {

/// `List`, and `Member` too unless it is plain data.
template <class Owner, class List, auto Member, class Type>
using ExtendedBy = std::conditional_t<is_plain<Type>, List, //
                                      typename List::template extend<Owner, Member>>;

/// An element of a HashMap's storage. Users see the pair, whose key only the map may assign.
template <class K, class V>
struct MapSlot : std::pair<const K, V> {
    using Entry = std::pair<const K, V>;
    using KeyFields = ExtendedBy<MapSlot, tenure::Fields<MapSlot>, &Entry::first, K>;
    using Fields = ExtendedBy<MapSlot, KeyFields, &Entry::second, V>;

    MapSlot() = default;
    MapSlot(const MapSlot&) = default;

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): as K and V
    MapSlot& operator=(MapSlot&& other) {
        assign(std::move(other.key()), std::move(other.second));
        return *this;
    }

    TENURE_INLINE void assign(K&& new_key, V&& value) {
        key() = std::move(new_key);
        this->second = std::move(value);
    }

private:
    K& key() { return const_cast<K&>(this->first); }
};

template <class T>
inline constexpr bool is_flat = is_slot<T> || std::is_trivially_copyable_v<T>;

/// Storage whose slots are all ready to be assigned.
template <class K, class V>
Array<MapSlot<K, V>>* make_slots(std::size_t count) {
    check_element<K>();
    check_element<V>();
    using Slots = Array<MapSlot<K, V>>;
    if constexpr (moves<MapSlot<K, V>> && is_flat<K> && is_flat<V>) {
        // Zeros and nulls will do. Assigning each slot of a large array would dirty every card.
        return static_cast<Slots*>(is_plain<MapSlot<K, V>>
                                       ? allocate_flat_array<MapSlot<K, V>>(count)
                                       : allocate_slow(type_handle<Slots>, count));
    } else {
        return make_array<MapSlot<K, V>>(count);
    }
}

/// Walks the taken slots. It points to both of a map's arrays, and so keeps them where they are.
template <class Slot, class Entry>
class MapIterator {
public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::remove_const_t<Entry>;
    using difference_type = std::ptrdiff_t;
    using pointer = Entry*;
    using reference = Entry&;

    /// The end of every map.
    MapIterator() = default;
    MapIterator(ProbeTable table, Array<Slot>* slots, std::size_t index) noexcept
        : table_{table}, slots_{slots}, index_{index} {}

    operator MapIterator<Slot, const Entry>() const noexcept { return {table_, slots_, index_}; }

    Entry& operator*() const noexcept { return (*slots_)[index_]; }
    Entry* operator->() const noexcept { return std::addressof(**this); }

    MapIterator& operator++() noexcept {
        index_ = table_.next_taken(index_ + 1);
        return *this;
    }

    MapIterator operator++(int) noexcept {
        const MapIterator before = *this;
        ++*this;
        return before;
    }

    friend bool operator==(const MapIterator& a, const MapIterator& b) noexcept {
        return a.index_ == b.index_;
    }

    friend std::size_t index_of(const MapIterator& iterator) noexcept { return iterator.index_; }

private:
    ProbeTable table_{nullptr};
    Array<Slot>* slots_ = nullptr;
    std::size_t index_ = ProbeTable::none;
};

} // namespace tenure::detail
