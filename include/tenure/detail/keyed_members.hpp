#pragma once

#include <tenure/detail/elements.hpp>

#include <iterator>
#include <utility>

namespace tenure {
namespace detail {

/// The members that every map and set has, in terms of those of its `Table`:
///
///     Keys                  a KeyForms
///     search(probe)         a Spot, which says whether the key was `found` at its `entry`
///     locate(probe)         the same, and a Spot that is not found is good for add()
///     add(spot, parts...)   takes a key, or a key and a value
///     remove_found(spot)    is erase(spot.entry) without the search for the next entry
template <class Table>
class KeyedMembers : public Table {
protected:
    using Keys = typename Table::Keys;
    using K = typename Table::key_type;

    template <class Given>
    using Sought = typename Keys::template Sought<Given>;

public:
    using typename Table::const_iterator;
    using typename Table::iterator;
    using typename Table::size_type;
    using typename Table::value_type;
    using difference_type = std::ptrdiff_t;
    using reference = value_type&;
    using const_reference = const value_type&;
    using pointer = value_type*;
    using const_pointer = const value_type*;

    using Table::erase;
    using Table::Table;

    [[nodiscard]] const_iterator cbegin() const noexcept { return this->begin(); }
    [[nodiscard]] const_iterator cend() const noexcept { return this->end(); }

    template <class Given = K>
    [[nodiscard]] TENURE_INLINE iterator find(const Sought<Given>& key) {
        const auto spot = this->search(Keys::probe(key));
        return spot.found ? spot.entry : this->end();
    }

    template <class Given = K>
    [[nodiscard]] TENURE_INLINE const_iterator find(const Sought<Given>& key) const {
        return const_cast<KeyedMembers*>(this)->template find<Given>(key);
    }

    template <class Given = K>
    [[nodiscard]] bool contains(const Sought<Given>& key) const {
        return this->search(Keys::probe(key)).found;
    }

    template <class Given = K>
    [[nodiscard]] std::pair<iterator, iterator> equal_range(const Sought<Given>& key) {
        if constexpr (may_match_several<Given>) {
            return {this->lower_bound(key), this->upper_bound(key)};
        } else {
            const auto spot = this->search(Keys::probe(key));
            return {spot.entry, spot.found ? std::next(spot.entry) : spot.entry};
        }
    }

    template <class Given = K>
    [[nodiscard]] std::pair<const_iterator, const_iterator>
    equal_range(const Sought<Given>& key) const {
        return const_cast<KeyedMembers*>(this)->template equal_range<Given>(key);
    }

    template <class Given = K>
    [[nodiscard]] size_type count(const Sought<Given>& key) const {
        if constexpr (may_match_several<Given>) {
            const auto [first, last] = equal_range<Given>(key);
            return static_cast<size_type>(std::distance(first, last));
        } else {
            return contains<Given>(key) ? 1 : 0;
        }
    }

    template <class Given = K>
    requires(!std::is_convertible_v<Given, const_iterator>) size_type
        erase(const Sought<Given>& key) {
        if constexpr (may_match_several<Given>) {
            const size_type old_size = this->size();
            const auto [first, last] = equal_range<Given>(key);
            erase(first, last);
            return old_size - this->size();
        } else {
            const auto spot = this->search(Keys::probe(key));
            if (spot.found) {
                this->remove_found(spot);
            }
            return spot.found ? 1 : 0;
        }
    }

    iterator erase(const_iterator first, const_iterator last) {
        iterator next = unconst(first);
        if constexpr (std::bidirectional_iterator<iterator>) {
            // Counted first, because erasing from a B-tree invalidates `last`.
            for (auto left = std::distance(first, last); left > 0; --left) {
                next = erase(next);
            }
        } else {
            while (next != last) {
                next = erase(next);
            }
        }
        return next;
    }

private:
    /// A transparent comparison may find several keys equal to something of another type.
    template <class Given>
    static constexpr bool may_match_several =
        std::bidirectional_iterator<iterator>&& Keys::template is_foreign<Given>;
};

} // namespace detail

/// Erases the entries of a map or a set that satisfy `predicate`, and returns how many there were.
template <class Table, class Predicate>
std::size_t erase_if(detail::KeyedMembers<Table>& container, Predicate predicate) {
    std::size_t erased = 0;
    for (auto entry = container.begin(); entry != container.end();) {
        if (predicate(*entry)) {
            entry = container.erase(entry);
            ++erased;
        } else {
            ++entry;
        }
    }
    return erased;
}

} // namespace tenure
