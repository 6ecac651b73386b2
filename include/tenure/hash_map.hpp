#pragma once

#include <tenure/detail/hash_table.hpp>
#include <tenure/detail/map_members.hpp>

namespace tenure {

/// A managed std::unordered_map. Keys and values are whatever a Vector can hold. It may be a local,
/// a member, or an object from make().
///
/// A Ref key stands for its object's identity. A Ref<String> key stands for its text, is never
/// null, and can be given as any text, as a std::string key can. Other keys use std::hash and ==,
/// or `Hash` and `Equal`, which have no state and do not throw. Hashes are seeded, so the order of
/// entries differs from map to map.
///
/// An entry that is erased keeps nothing alive. Unlike in std::unordered_map, adding a key
/// invalidates references as well as iterators. Erasing another entry does not, nor does a
/// collection. Whatever adds a key may throw OutOfMemory, and then leaves the map unchanged.
///
///     auto* ages = tenure::make<tenure::HashMap<tenure::Ref<tenure::String>, int>>();
///     (*ages)["Ada"] = 36;
///     for (auto& [name, age] : *ages) std::cout << name->view() << age;
template <class K, class V, class Hash = detail::KeyHash<K>, class Equal = detail::KeyEqual<K>>
class HashMap
    : public detail::MapMembers<detail::HashTable<detail::MapEntries<K, V>, Hash, Equal>, V> {
public:
    HashMap() noexcept = default;
    HashMap(std::initializer_list<std::pair<const K, V>> entries) { this->insert(entries); }

    template <std::input_iterator Iterator>
    HashMap(Iterator first, Iterator last) {
        this->insert(first, last);
    }

    using Fields = typename HashMap::HashTable::Fields::template extend<HashMap>;
};

} // namespace tenure
