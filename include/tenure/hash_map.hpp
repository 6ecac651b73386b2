#pragma once

#include <tenure/detail/map_keys.hpp>
#include <tenure/detail/map_slot.hpp>

namespace tenure {

/// A managed std::unordered_map. Keys and values are Refs, plain data or structs with Fields, and
/// must be default-constructible and assignable. Make one with make(), or make it a member and list
/// it in Fields.
///
/// A Ref key stands for its object's identity. A Ref<String> key stands for its text, is never
/// null, and can be given as any text. Other keys use std::hash and ==, or `Hash` and `Equal`,
/// which have no state and do not throw. Hashes are seeded, so the order of entries differs from
/// map to map.
///
/// An entry that is erased keeps nothing alive. Unlike in std::unordered_map, adding a key
/// invalidates references as well as iterators. Erasing another entry does not, nor does a
/// collection. Whatever adds a key may throw OutOfMemory, and then leaves the map unchanged.
///
///     auto* ages = tenure::make<tenure::HashMap<tenure::Ref<tenure::String>, int>>();
///     (*ages)["Ada"] = 36;
///     for (auto& [name, age] : *ages) std::cout << name->view() << age;
template <class K, class V, class Hash = detail::KeyHash<K>, class Equal = detail::KeyEqual<K>>
class HashMap {
    using Table = detail::ProbeTable;
    using Slot = detail::MapSlot<K, V>;
    using Argument = detail::KeyArgument<K, Hash, Equal>;
    using Key = typename Argument::Type;

public:
    using key_type = K;
    using mapped_type = V;
    using value_type = std::pair<const K, V>;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using reference = value_type&;
    using const_reference = const value_type&;
    using iterator = detail::MapIterator<Slot, value_type>;
    using const_iterator = detail::MapIterator<Slot, const value_type>;

    HashMap() noexcept = default;
    HashMap(std::initializer_list<value_type> entries) { insert(entries); }
    HashMap(HashMap&& other) noexcept { swap(other); }

    HashMap(const HashMap& other) {
        reserve(other.size());
        insert(other.begin(), other.end());
    }

    template <std::input_iterator Iterator>
    HashMap(Iterator first, Iterator last) {
        insert(first, last);
    }

    HashMap& operator=(HashMap other) noexcept {
        swap(other);
        return *this;
    }

    [[nodiscard]] size_type size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

    iterator begin() noexcept { return first_entry(); }
    iterator end() noexcept { return {}; }
    [[nodiscard]] const_iterator begin() const noexcept { return first_entry(); }
    [[nodiscard]] const_iterator end() const noexcept { return {}; }
    [[nodiscard]] const_iterator cbegin() const noexcept { return begin(); }
    [[nodiscard]] const_iterator cend() const noexcept { return end(); }

    [[nodiscard]] iterator find(Key key) { return search(key, Hash{}(key)); }
    [[nodiscard]] const_iterator find(Key key) const { return search(key, Hash{}(key)); }
    [[nodiscard]] bool contains(Key key) const { return find(key) != end(); }
    [[nodiscard]] size_type count(Key key) const { return contains(key) ? 1 : 0; }

    /// Throws std::out_of_range.
    V& at(Key key) { return existing(key); }
    [[nodiscard]] const V& at(Key key) const { return existing(key); }

    V& operator[](Key key) { return try_emplace(key).first->second; }

    template <class... Args>
    std::pair<iterator, bool> try_emplace(Key key, Args&&... args) {
        const std::uint64_t hash = Hash{}(key);
        if (const iterator found = search(key, hash); found != end()) {
            return {found, false};
        }
        // Made first, because the arguments may refer to entries that growing moves from.
        K stored = Argument::to_store(key);
        V value = detail::value_from<V>(std::forward<Args>(args)...);
        return {add(hash, std::move(stored), std::move(value)), true};
    }

    template <class Value = V>
    std::pair<iterator, bool> emplace(Key key, Value&& value) {
        return try_emplace(key, std::forward<Value>(value));
    }

    template <class Value = V>
    std::pair<iterator, bool> insert_or_assign(Key key, Value&& value) {
        const auto result = try_emplace(key, std::forward<Value>(value));
        if (!result.second) {
            // NOLINTNEXTLINE(bugprone-use-after-move): only an insertion moves from it
            result.first->second = std::forward<Value>(value);
        }
        return result;
    }

    std::pair<iterator, bool> insert(const value_type& entry) {
        return try_emplace(entry.first, entry.second);
    }

    template <std::input_iterator Iterator>
    void insert(Iterator first, Iterator last) {
        const detail::StackPin source{detail::storage_of(first)};
        for (; first != last; ++first) {
            const auto& entry = *first;
            try_emplace(entry.first, entry.second);
        }
    }

    void insert(std::initializer_list<value_type> entries) {
        insert(entries.begin(), entries.end());
    }

    size_type erase(Key key) {
        const iterator found = find(key);
        if (found == end()) {
            return 0;
        }
        remove(index_of(found));
        return 1;
    }

    iterator erase(const_iterator position) {
        remove(index_of(position));
        return ++iterator_at(index_of(position));
    }

    /// Keeps the capacity. Assign `{}` to give that up too.
    void clear() {
        if (groups_ != nullptr) {
            table().for_each_taken([&](size_type index) { detail::vacate((*slots_)[index]); });
            table().clear();
            size_ = 0;
            room_ = table().usable();
        }
    }

    /// Makes room for `count` entries in all.
    void reserve(size_type count) {
        if (count > size_ + room_) {
            rebuild(count);
        }
    }

    void swap(HashMap& other) noexcept {
        std::swap(groups_, other.groups_);
        std::swap(slots_, other.slots_);
        std::swap(size_, other.size_);
        std::swap(room_, other.room_);
        std::swap(seed_, other.seed_);
    }

    friend bool operator==(const HashMap& a, const HashMap& b) {
        return a.size() == b.size() && std::all_of(a.begin(), a.end(), [&](const auto& entry) {
                   const const_iterator found = b.find(entry.first);
                   return found != b.end() && found->second == entry.second;
               });
    }

private:
    [[nodiscard]] Table table() const noexcept { return Table{groups_}; }
    [[nodiscard]] iterator iterator_at(size_type index) const { return {table(), slots_, index}; }

    [[nodiscard]] iterator first_entry() const noexcept {
        return empty() ? iterator{} : iterator_at(table().next_taken(0));
    }

    /// Each map has its own seed, or one map's order would crowd the keys together in another. In a
    /// table that outgrows the cache, a run of consecutive hashes goes to consecutive groups, which
    /// the processor can prefetch. A run is shorter than the table, so its keys never collide.
    [[nodiscard]] std::uint64_t seeded(std::uint64_t hash, Table probes) const noexcept {
        constexpr std::uint64_t run_length = 256;
        constexpr std::uint64_t next_group_other_tag = 0x9E3779B900000001;
        const std::uint64_t in_run = probes.capacity() >= 32 * run_length ? hash % run_length : 0;
        return detail::mix((hash - in_run) ^ seed_) + in_run * next_group_other_tag;
    }

    [[nodiscard]] TENURE_INLINE iterator search(Key key, std::uint64_t hash) const {
        if (empty()) {
            return {};
        }
        const Table probes = table();
        Array<Slot>* const slots = slots_;
        const auto matches = [&](size_type index) { return Equal{}((*slots)[index].first, key); };
        return {probes, slots, probes.find(seeded(hash, probes), matches)};
    }

    [[nodiscard]] V& existing(Key key) const {
        const iterator found = search(key, Hash{}(key));
        if (found == iterator{}) {
            Argument::report_missing(key);
        }
        return found->second;
    }

    iterator add(std::uint64_t hash, K&& key, V&& value) {
        if (room_ == 0) [[unlikely]] {
            // If erased slots took much of the room, getting rid of them is enough.
            const size_type usable = groups_ == nullptr ? 0 : table().usable();
            rebuild(size_ < usable - usable / 4 ? usable : usable + 1);
        }
        const Table probes = table();
        const size_type index = probes.find_free(seeded(hash, probes));
        (*slots_)[index].assign(std::move(key), std::move(value));
        room_ -= probes.is_empty(index) ? 1 : 0;
        probes.take(index, seeded(hash, probes));
        ++size_;
        return iterator_at(index);
    }

    void remove(size_type index) {
        const Table probes = table();
        probes.release(index);
        room_ += probes.is_empty(index) ? 1 : 0;
        --size_;
        detail::vacate((*slots_)[index]);
    }

    void rebuild(size_type count) {
        Table::Groups* const groups = Table::make_groups(count);
        const Table probes{groups};
        Array<Slot>* const slots = detail::make_slots<K, V>(probes.capacity());
        Array<Slot>* const old_slots = slots_;
        const detail::StackPin pins[] = {detail::StackPin{groups}, detail::StackPin{slots},
                                         detail::StackPin{groups_}, detail::StackPin{old_slots}};
        if (old_slots == nullptr) {
            seed_ = detail::fresh_seed();
        } else {
            table().for_each_taken([&](size_type old_index) {
                Slot& slot = (*old_slots)[old_index];
                const std::uint64_t hash = seeded(Hash{}(slot.first), probes);
                const size_type index = probes.find_free(hash);
                probes.take(index, hash);
                (*slots)[index] = std::move(slot);
            });
        }
        groups_ = groups;
        slots_ = slots;
        room_ = probes.usable() - size_;
    }

    Ref<Table::Groups> groups_;
    Ref<Array<Slot>> slots_;
    size_type size_ = 0;
    size_type room_ = 0; ///< how many more empty slots may be taken
    std::uint64_t seed_ = 0;

public:
    using Fields = tenure::Fields<HashMap, &HashMap::groups_, &HashMap::slots_>;
};

template <class K, class V, class Hash, class Equal>
inline constexpr bool detail::owns_storage<HashMap<K, V, Hash, Equal>> = true;

/// Erases the entries that satisfy `predicate`, and returns how many there were.
template <class K, class V, class Hash, class Equal, class Predicate>
std::size_t erase_if(HashMap<K, V, Hash, Equal>& map, Predicate predicate) {
    const std::size_t old_size = map.size();
    for (auto entry = map.begin(); entry != map.end();) {
        entry = predicate(*entry) ? map.erase(entry) : std::next(entry);
    }
    return old_size - map.size();
}

} // namespace tenure
