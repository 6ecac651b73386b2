#pragma once

#include <tenure/detail/keyed_members.hpp>

namespace tenure::detail {

/// The members that Set and HashSet share. Hints are ignored.
template <class Table>
class SetMembers : public KeyedMembers<Table> {
    using Keys = typename SetMembers::KeyedMembers::Keys;
    using K = typename Table::key_type;

    template <class Given>
    using Added = typename Keys::template Added<Given>;

public:
    using typename Table::const_iterator;
    using typename Table::iterator;

    using KeyedMembers<Table>::KeyedMembers;

    template <class Given = K>
    std::pair<iterator, bool> insert(const Added<Given>& key) {
        return find_or_add(key);
    }

    std::pair<iterator, bool> insert(K&& key) { return find_or_add(std::move(key)); }

    template <class Given = K>
    requires(!std::is_convertible_v<Given, const_iterator>) iterator
        insert(const_iterator /*hint*/, Given&& key) {
        return insert(std::forward<Given>(key)).first;
    }

    template <std::input_iterator Iterator>
    void insert(Iterator first, Iterator last) {
        const StackPin source{storage_of(first)};
        for (; first != last; ++first) {
            emplace(*first);
        }
    }

    void insert(std::initializer_list<K> keys) { insert(keys.begin(), keys.end()); }

    template <class... Args>
    std::pair<iterator, bool> emplace(Args&&... args) {
        if constexpr (sizeof...(Args) == 1 &&
                      ((Keys::by_text || std::is_same_v<std::remove_cvref_t<Args>, K>)&&...)) {
            return find_or_add(std::forward<Args>(args)...);
        } else {
            return find_or_add(detail::value_from<K>(std::forward<Args>(args)...));
        }
    }

    template <class... Args>
    iterator emplace_hint(const_iterator /*hint*/, Args&&... args) {
        return emplace(std::forward<Args>(args)...).first;
    }

private:
    template <class Given>
    std::pair<iterator, bool> find_or_add(Given&& key) {
        const auto spot = this->locate(Keys::probe(key));
        if (spot.found) {
            return {spot.entry, false};
        }
        return {this->add(spot, Keys::to_store(std::forward<Given>(key))), true};
    }
};

} // namespace tenure::detail
