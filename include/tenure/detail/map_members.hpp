#pragma once

#include <tenure/detail/keyed_members.hpp>

#include <tuple>

namespace tenure::detail {

template <class T>
concept PairLike = requires(T pair) {
    pair.first;
    pair.second;
};

/// The members that Map, HashMap and WeakMap share. Those that add a key come in twos: one copies
/// it, or makes it from text, and the other moves it. Hints are ignored.
template <class Table, class V>
class MapMembers : public KeyedMembers<Table> {
    using Keys = typename MapMembers::KeyedMembers::Keys;
    using K = typename Table::key_type;

    template <class Given>
    using Sought = typename Keys::template Sought<Given>;
    template <class Given>
    using Added = typename Keys::template Added<Given>;

public:
    using mapped_type = V;
    using typename Table::const_iterator;
    using typename Table::iterator;
    using typename Table::value_type;

    using KeyedMembers<Table>::KeyedMembers;

    /// Throws std::out_of_range.
    template <class Given = K>
    V& at(const Sought<Given>& key) {
        return existing(Keys::probe(key));
    }

    template <class Given = K>
    [[nodiscard]] const V& at(const Sought<Given>& key) const {
        return existing(Keys::probe(key));
    }

    template <class Given = K>
    V& operator[](const Added<Given>& key) {
        return find_or_add(key).first->second;
    }

    V& operator[](K&& key) { return find_or_add(std::move(key)).first->second; }

    template <class... Args, class Given = K>
    requires(!std::is_convertible_v<Given, const_iterator>) std::pair<iterator, bool> try_emplace(
        const Added<Given>& key, Args&&... args) {
        return find_or_add(key, std::forward<Args>(args)...);
    }

    template <class... Args>
    std::pair<iterator, bool> try_emplace(K&& key, Args&&... args) {
        return find_or_add(std::move(key), std::forward<Args>(args)...);
    }

    template <std::convertible_to<const_iterator> Hint, class... Args>
    iterator try_emplace(const Hint& /*hint*/, Args&&... args) {
        return try_emplace(std::forward<Args>(args)...).first;
    }

    template <class Value = V, class Given = K>
    std::pair<iterator, bool> emplace(const Added<Given>& key, Value&& value) {
        return find_or_add(key, std::forward<Value>(value));
    }

    template <class Value = V>
    std::pair<iterator, bool> emplace(K&& key, Value&& value) {
        return find_or_add(std::move(key), std::forward<Value>(value));
    }

    template <PairLike Pair>
    std::pair<iterator, bool> emplace(Pair&& entry) {
        // NOLINTNEXTLINE(bugprone-use-after-move): each takes its own half
        return try_emplace(std::forward<Pair>(entry).first, std::forward<Pair>(entry).second);
    }

    template <class KeyArgs, class ValueArgs>
    std::pair<iterator, bool> emplace(std::piecewise_construct_t, KeyArgs key, ValueArgs value) {
        return try_emplace(std::make_from_tuple<K>(std::move(key)),
                           std::make_from_tuple<V>(std::move(value)));
    }

    template <class... Args>
    iterator emplace_hint(const_iterator /*hint*/, Args&&... args) {
        return emplace(std::forward<Args>(args)...).first;
    }

    template <class Value = V, class Given = K>
    std::pair<iterator, bool> insert_or_assign(const Added<Given>& key, Value&& value) {
        return assign_or_add(key, std::forward<Value>(value));
    }

    template <class Value = V>
    std::pair<iterator, bool> insert_or_assign(K&& key, Value&& value) {
        return assign_or_add(std::move(key), std::forward<Value>(value));
    }

    template <PairLike Pair>
    std::pair<iterator, bool> insert(Pair&& entry) {
        return emplace(std::forward<Pair>(entry));
    }

    template <std::convertible_to<value_type> Source>
    requires(!PairLike<Source>) std::pair<iterator, bool> insert(const Source& source) {
        const value_type& entry = source;
        return emplace(entry);
    }

    /// For braces. The key of this pair is not const, so it can be moved from.
    std::pair<iterator, bool> insert(std::pair<K, V>&& entry) { return emplace(std::move(entry)); }

    template <class Pair = std::pair<K, V>>
    requires PairLike<Pair> iterator insert(const_iterator /*hint*/, Pair&& entry) {
        return emplace(std::forward<Pair>(entry)).first;
    }

    template <std::input_iterator Iterator>
    void insert(Iterator first, Iterator last) {
        const StackPin source{storage_of(first)};
        for (; first != last; ++first) {
            emplace(*first);
        }
    }

    void insert(std::initializer_list<value_type> entries) {
        insert(entries.begin(), entries.end());
    }

private:
    template <class Probe>
    [[nodiscard]] V& existing(const Probe& key) const {
        const auto spot = this->search(key);
        if (!spot.found) {
            Keys::report_missing(key);
        }
        return spot.entry->second;
    }

    template <class Given, class... Args>
    std::pair<iterator, bool> find_or_add(Given&& key, Args&&... args) {
        const auto spot = this->locate(Keys::probe(key));
        if (spot.found) {
            return {spot.entry, false};
        }
        // Made first, because the arguments may refer to entries that adding moves.
        K stored = Keys::to_store(std::forward<Given>(key));
        V value = detail::value_from<V>(std::forward<Args>(args)...);
        return {this->add(spot, std::move(stored), std::move(value)), true};
    }

    template <class Given, class Value>
    std::pair<iterator, bool> assign_or_add(Given&& key, Value&& value) {
        const auto result = find_or_add(std::forward<Given>(key), std::forward<Value>(value));
        if (!result.second) {
            // NOLINTNEXTLINE(bugprone-use-after-move): only an insertion moves from it
            result.first->second = std::forward<Value>(value);
        }
        return result;
    }
};

} // namespace tenure::detail
