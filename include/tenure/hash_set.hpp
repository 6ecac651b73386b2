#pragma once

#include <tenure/detail/hash_table.hpp>
#include <tenure/detail/set_members.hpp>

namespace tenure {

/// A managed std::unordered_set: a HashMap without values, with the same keys and the same rules.
///
///     tenure::HashSet<tenure::Ref<Node>> visited;
///     if (visited.insert(node).second) visit(node);
template <class K, class Hash = detail::KeyHash<K>, class Equal = detail::KeyEqual<K>>
class HashSet : public detail::SetMembers<detail::HashTable<detail::SetEntries<K>, Hash, Equal>> {
public:
    HashSet() noexcept = default;
    HashSet(std::initializer_list<K> keys) { this->insert(keys); }

    template <std::input_iterator Iterator>
    HashSet(Iterator first, Iterator last) {
        this->insert(first, last);
    }

    using Fields = typename HashSet::HashTable::Fields::template extend<HashSet>;
};

} // namespace tenure
