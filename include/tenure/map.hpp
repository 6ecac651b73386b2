#pragma once

#include <tenure/detail/btree.hpp>
#include <tenure/detail/map_members.hpp>
#include <tenure/detail/tree_comparison.hpp>

namespace tenure {

/// A managed std::map, as a B-tree. Keys and values are whatever a Vector can hold. It may be a
/// local, a member, or an object from make().
///
/// Keys are ordered by <, or by `Compare`. A Ref<String> key is ordered by its text, is never null,
/// and can be given as any text, as a std::string key can. Any other Ref needs a `Compare`.
///
/// An entry that is erased keeps nothing alive. Unlike in std::map, adding or erasing a key
/// invalidates references and iterators, but for end(). No collection does. Whatever adds a key may
/// throw OutOfMemory, and then leaves the entries as they were.
///
///     tenure::Map<std::string, int> ages{{"Grace", 85}, {"Ada", 36}};
///     for (auto& [name, age] : ages) std::cout << name << age;
template <class K, class V, class Compare = detail::KeyLess<K>>
class Map : public detail::MapMembers<detail::BTree<detail::MapEntries<K, V>, Compare>, V> {
    using Members = typename Map::MapMembers;

public:
    using value_type = std::pair<const K, V>;

    struct value_compare {
        bool operator()(const value_type& a, const value_type& b) const {
            return compare(a.first, b.first);
        }

        Compare compare;
    };

    Map() = default;
    explicit Map(const Compare& compare) : Members{compare} {}

    Map(std::initializer_list<value_type> entries, const Compare& compare = Compare())
        : Map(entries.begin(), entries.end(), compare) {}

    template <std::input_iterator Iterator>
    Map(Iterator first, Iterator last, const Compare& compare = Compare()) : Members{compare} {
        this->insert(first, last);
    }

    [[nodiscard]] value_compare value_comp() const { return {this->key_comp()}; }

    using Fields = typename Members::Fields::template extend<Map>;
};

} // namespace tenure
