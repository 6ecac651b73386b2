#pragma once

#include <tenure/detail/map_members.hpp>
#include <tenure/detail/weak_table.hpp>

namespace tenure {

/// A map whose entries last only as long as their keys: side data for objects that you cannot
/// change. An entry is an ephemeron: its value does not keep its key alive, even by pointing to it.
///
/// `K` is a Ref<T>, or T for short. Keys are never null, and compare as in HashMap; a String entry
/// lasts as long as the String that it was made with. The map is a managed object of its own: make
/// it with make(), and hold it through a Ref.
///
/// A reference to an entry stays valid, and keeps the entry alive. Adding a key invalidates
/// iterators. A map that is emptied gives up its storage; if its keys have died, that happens in
/// size(), empty() or an insertion. Even size() and empty() change the map, so threads that share
/// one need a lock. Whatever adds a key throws std::invalid_argument if it is null, and may throw
/// OutOfMemory.
///
///     auto* labels = tenure::make<tenure::WeakMap<tenure::Ref<Node>, int>>();
///     (*labels)[node] = 7;
template <class K, class V>
class WeakMap : public detail::MapMembers<
                    detail::WeakTable<std::conditional_t<detail::is_slot<K>, K, Ref<K>>, V>, V> {
public:
    WeakMap() noexcept = default;

    using Fields = typename WeakMap::WeakTable::Fields::template extend<WeakMap>;
};

} // namespace tenure
