#pragma once

#include <tenure/detail/btree.hpp>
#include <tenure/detail/set_members.hpp>
#include <tenure/detail/tree_comparison.hpp>

namespace tenure {

/// A managed std::set: a Map without values, with the same keys and the same rules.
///
///     tenure::Set<int> primes{7, 2, 5, 3};
///     std::cout << *primes.lower_bound(4);
template <class K, class Compare = detail::KeyLess<K>>
class Set : public detail::SetMembers<detail::BTree<detail::SetEntries<K>, Compare>> {
    using Members = typename Set::SetMembers;

public:
    using value_compare = Compare;

    Set() = default;
    explicit Set(const Compare& compare) : Members{compare} {}

    Set(std::initializer_list<K> keys, const Compare& compare = Compare())
        : Set(keys.begin(), keys.end(), compare) {}

    template <std::input_iterator Iterator>
    Set(Iterator first, Iterator last, const Compare& compare = Compare()) : Members{compare} {
        this->insert(first, last);
    }

    [[nodiscard]] value_compare value_comp() const { return this->key_comp(); }

    using Fields = typename Members::Fields::template extend<Set>;
};

} // namespace tenure
