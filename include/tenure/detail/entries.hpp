#pragma once

#include <tenure/detail/elements.hpp>

#include <utility>

// What a hash table or a B-tree must know of its entries: a map's are pairs, and a set's are keys.

namespace tenure::detail {

/// An element of a map's storage. Users see the pair, whose key only the map may assign.
template <class K, class V>
struct MapSlot : std::pair<const K, V> {
    using Entry = std::pair<const K, V>;
    using KeyFields = ExtendedBy<MapSlot, tenure::Fields<MapSlot>, &Entry::first, K>;
    using Fields = ExtendedBy<MapSlot, KeyFields, &Entry::second, V>;

    MapSlot() = default;
    MapSlot(const MapSlot&) = default;

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): as K and V
    MapSlot& operator=(MapSlot&& other) {
        key() = std::move(other.key());
        this->second = std::move(other.second);
        return *this;
    }

    K& key() { return const_cast<K&>(this->first); }
};

template <class K, class V>
struct MapEntries {
    using Key = K;
    using Value = V;
    using Slot = MapSlot<K, V>;
    using Visible = std::pair<const K, V>;

    static const K& key_of(const Visible& entry) noexcept { return entry.first; }
    static const V& value_of(const Visible& entry) noexcept { return entry.second; }

    static Array<Slot>* make_slots(std::size_t count) { return make_storage<Slot, K, V>(count); }

    TENURE_INLINE static void fill(Slot& slot, K&& key, V&& value) {
        detail::occupy(slot.key(), std::move(key));
        detail::occupy(slot.second, std::move(value));
    }

    static void vacate(Slot& slot) {
        detail::vacate(slot.key());
        detail::vacate(slot.second);
    }

    /// Calls `use` with what fill() needs to make a copy of `entry`.
    template <class Use>
    static void with_copy(const Visible& entry, Use use) {
        use(K(entry.first), V(entry.second));
    }
};

template <class K>
struct SetEntries {
    using Key = K;
    using Value = int; ///< the same for all entries
    using Slot = K;
    using Visible = const K;

    static const K& key_of(const K& entry) noexcept { return entry; }
    static Value value_of(const K& /*entry*/) noexcept { return 0; }

    static Array<K>* make_slots(std::size_t count) { return make_storage<K, K>(count); }
    TENURE_INLINE static void fill(K& slot, K&& key) { detail::occupy(slot, std::move(key)); }
    static void vacate(K& slot) { detail::vacate(slot); }

    template <class Use>
    static void with_copy(const K& entry, Use use) {
        use(K(entry));
    }
};

} // namespace tenure::detail
