#pragma once

#include <tenure/detail/btree.hpp>
#include <tenure/detail/ordering.hpp>

// == and <=> for Maps and Sets. As in the standard ones, they use the entries' own operators and
// not Compare. But a key that stands for its text is compared as text.

namespace tenure::detail {

template <class Entries, class Compare>
struct TreeComparison {
    using Keys = OrderedKeys<typename Entries::Key, Compare>;
    using Entry = const typename Entries::Visible;

    static decltype(auto) key_of(Entry& entry) { return Keys::probe(Entries::key_of(entry)); }

    static bool equal(Entry& a, Entry& b) {
        if constexpr (Keys::by_text) {
            return same_text(key_of(a), key_of(b)) && Entries::value_of(a) == Entries::value_of(b);
        } else {
            return key_of(a) == key_of(b) && Entries::value_of(a) == Entries::value_of(b);
        }
    }

    static auto order(Entry& a, Entry& b) {
        const auto keys = [&] {
            if constexpr (Keys::by_text) {
                return compare_text(key_of(a), key_of(b));
            } else {
                return detail::three_way(key_of(a), key_of(b));
            }
        }();
        const auto values = [&] {
            return detail::three_way(Entries::value_of(a), Entries::value_of(b));
        };
        using Order = std::common_comparison_category_t<std::remove_const_t<decltype(keys)>,
                                                        decltype(values())>;
        return std::is_neq(keys) ? Order{keys} : Order{values()};
    }
};

template <class Entries, class Compare>
bool operator==(const BTree<Entries, Compare>& a, const BTree<Entries, Compare>& b) {
    return a.size() == b.size() &&
           std::equal(a.begin(), a.end(), b.begin(), TreeComparison<Entries, Compare>::equal);
}

template <class Entries, class Compare>
concept OrderedEntries = Ordered<typename Entries::Value> &&
    (OrderedKeys<typename Entries::Key, Compare>::by_text || Ordered<typename Entries::Key>);

template <class Entries, class Compare>
requires OrderedEntries<Entries, Compare>
auto operator<=>(const BTree<Entries, Compare>& a, const BTree<Entries, Compare>& b) {
    return detail::compare_in_order(a, b, TreeComparison<Entries, Compare>::order);
}

} // namespace tenure::detail
