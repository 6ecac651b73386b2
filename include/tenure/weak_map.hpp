#pragma once

#include <tenure/detail/map_keys.hpp>
#include <tenure/detail/weak_entries.hpp>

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
/// one need a lock.
///
///     auto* labels = tenure::make<tenure::WeakMap<tenure::Ref<Node>, int>>();
///     (*labels)[node] = 7;
template <class K, class V>
class WeakMap : detail::WholeObject {
public:
    using key_type = std::conditional_t<detail::is_slot<K>, K, Ref<K>>;
    using mapped_type = V;
    using value_type = std::pair<const key_type, V>;
    using size_type = std::size_t;

private:
    using Table = detail::ProbeTable;
    using Slot = detail::WeakSlot;
    using Entry = detail::WeakEntry<key_type, V>;
    using Hash = detail::KeyHash<key_type>;
    using Equal = detail::KeyEqual<key_type>;
    using Argument = detail::KeyArgument<key_type, Hash, Equal>;
    using Key = typename Argument::Type;

public:
    using iterator = detail::WeakMapIterator<Entry, value_type>;
    using const_iterator = detail::WeakMapIterator<Entry, const value_type>;

    WeakMap() noexcept = default;
    WeakMap(const WeakMap&) = delete;
    WeakMap& operator=(const WeakMap&) = delete;

    /// Leaves out the entries that finished collections have cleared.
    [[nodiscard]] size_type size() const noexcept {
        forget_cleared();
        return size_;
    }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

    iterator begin() noexcept { return first_entry(); }
    iterator end() noexcept { return {}; }
    [[nodiscard]] const_iterator begin() const noexcept { return first_entry(); }
    [[nodiscard]] const_iterator end() const noexcept { return {}; }

    [[nodiscard]] iterator find(Key key) { return search(key); }
    [[nodiscard]] const_iterator find(Key key) const { return search(key); }
    [[nodiscard]] bool contains(Key key) const { return search(key) != iterator{}; }
    [[nodiscard]] size_type count(Key key) const { return contains(key) ? 1 : 0; }

    /// Throws std::out_of_range.
    V& at(Key key) { return existing(key); }
    [[nodiscard]] const V& at(Key key) const { return existing(key); }

    V& operator[](Key key) { return try_emplace(key).first->second; }

    /// Whatever adds a key throws std::invalid_argument if it is null, and may throw OutOfMemory.
    template <class... Args>
    std::pair<iterator, bool> try_emplace(Key key, Args&&... args) {
        if (const iterator found = search(key); found != end()) {
            return {found, false};
        }
        sample_for_cleared(seeded(key));
        Entry* const entry = make<Entry>(Argument::to_store(key),
                                         detail::value_from<V>(std::forward<Args>(args)...));
        return {add(seeded(key), entry), true};
    }

    template <class Value = V>
    std::pair<iterator, bool> emplace(Key key, Value&& value) {
        return try_emplace(key, std::forward<Value>(value));
    }

    template <class Value = V>
    std::pair<iterator, bool> insert_or_assign(Key key, Value&& value) {
        if (const iterator found = search(key); found != end()) {
            found->second = std::forward<Value>(value);
            return {found, false};
        }
        return try_emplace(key, std::forward<Value>(value));
    }

    std::pair<iterator, bool> insert(const value_type& entry) {
        return try_emplace(entry.first, entry.second);
    }

    size_type erase(Key key) {
        const iterator found = search(key);
        if (found == end()) {
            return 0;
        }
        remove(index_of(found));
        release_if_empty();
        return 1;
    }

    iterator erase(const_iterator position) {
        remove(index_of(position));
        const iterator next{place(index_of(position))};
        release_if_empty();
        return next;
    }

    void clear() noexcept {
        if (size_ != 0) {
            table().for_each_taken([&](size_type index) { remove(index); });
        }
        release_if_empty();
    }

private:
    /// See detail::WeakMapAnchor.
    static constexpr size_type most_unanchored_entries = 256;

    /// Storage up to this capacity is kept, for a map that is often emptied and filled again.
    static constexpr size_type kept_capacity = 16;

    [[nodiscard]] Table table() const noexcept { return Table{groups_}; }
    [[nodiscard]] std::uint64_t seeded(Key key) const { return detail::mix(Hash{}(key) ^ seed_); }

    [[nodiscard]] typename iterator::Place place(size_type index) const noexcept {
        return {this, table(), slots_, index};
    }

    [[nodiscard]] iterator first_entry() const noexcept {
        return size_ == 0 ? iterator{} : iterator{place(0)};
    }

    [[nodiscard]] iterator search(Key key) const {
        if (size_ == 0) {
            return {};
        }
        const detail::StackPin owner{this};
        const std::uint64_t hash = seeded(key);
        Entry* entry = nullptr;
        const size_type found = table().find(hash, [&](size_type index) {
            const Slot slot = (*slots_)[index];
            entry = slot.hash == hash ? static_cast<Entry*>(read_entry_cell(slot.cell)) : nullptr;
            return entry != nullptr && Equal{}(entry->first, key);
        });
        return found == Table::none ? iterator{} : iterator{place(found), entry};
    }

    [[nodiscard]] V& existing(Key key) const {
        const iterator found = search(key);
        if (found == iterator{}) {
            Argument::report_missing(key);
        }
        return found->second;
    }

    iterator add(std::uint64_t hash, Entry* entry) {
        constexpr size_type sparsest = 16;
        if (room_ == 0 || (size_ + kept_capacity) * sparsest < table().capacity()) [[unlikely]] {
            const size_type count = size();
            rebuild(count + count / 2 + 1);
        }
        if (size_ >= most_unanchored_entries && anchor_ == nullptr) [[unlikely]] {
            anchor_ = make_pinned<detail::WeakMapAnchor>();
        }
        const void* const owner = anchor_ != nullptr ? anchor_.get() : static_cast<void*>(this);
        const Slot slot{hash, detail::make_entry_cell(owner, entry->first.get(), entry)};
        const size_type index = table().find_free(hash);
        room_ -= table().is_empty(index) ? 1 : 0;
        table().take(index, hash);
        (*slots_)[index] = slot;
        ++size_;
        return {place(index), entry};
    }

    void remove(size_type index) const noexcept {
        const detail::StackPin owner{this};
        detail::drop_cell((*slots_)[index].cell);
        table().release(index);
        room_ += table().is_empty(index) ? 1 : 0;
        --size_;
    }

    void forget_cleared() const noexcept {
        const detail::StackPin owner{this};
        if (const std::uint64_t now = detail::entry_clearings();
            std::exchange(clearings_, now) != now && size_ != 0) {
            table().for_each_taken([&](size_type index) {
                if (detail::is_cleared((*slots_)[index].cell)) {
                    remove(index);
                }
            });
            release_if_empty();
        }
    }

    /// Looks at one random entry, so cleared ones are noticed as soon as they are common, even if
    /// nobody asks for the size.
    void sample_for_cleared(std::uint64_t hash) const noexcept {
        if (size_ == 0 || detail::entry_clearings() == clearings_) {
            return;
        }
        const detail::StackPin owner{this};
        const size_type index = table().next_taken(hash % table().capacity());
        if (index != Table::none && detail::is_cleared((*slots_)[index].cell)) {
            forget_cleared();
        }
    }

    void release_if_empty() const noexcept {
        if (size_ == 0 && groups_ != nullptr && table().capacity() > kept_capacity) {
            groups_ = nullptr;
            slots_ = nullptr;
            anchor_ = nullptr;
            room_ = 0;
        }
    }

    void rebuild(size_type count) {
        Table::Groups* const groups = Table::make_groups(count);
        const Table probes{groups};
        Array<Slot>* const slots = make_array<Slot>(probes.capacity());
        const detail::StackPin pins[] = {detail::StackPin{groups}, detail::StackPin{slots},
                                         detail::StackPin{groups_}, detail::StackPin{slots_}};
        if (size_ != 0) {
            table().for_each_taken([&](size_type old_index) {
                const Slot slot = (*slots_)[old_index];
                const size_type index = probes.find_free(slot.hash);
                probes.take(index, slot.hash);
                (*slots)[index] = slot;
            });
        }
        groups_ = groups;
        slots_ = slots;
        room_ = probes.usable() - size_;
    }

    mutable Ref<Table::Groups> groups_;
    mutable Ref<Array<Slot>> slots_;
    mutable Ref<detail::WeakMapAnchor> anchor_; ///< null while the map is small
    mutable size_type size_ = 0;                ///< with cleared entries that it has not noticed
    mutable size_type room_ = 0;                ///< how many more empty slots may be taken
    mutable std::uint64_t clearings_ = 0;
    const std::uint64_t seed_ = detail::fresh_seed();

public:
    using Fields = tenure::Fields<WeakMap, &WeakMap::groups_, &WeakMap::slots_, &WeakMap::anchor_>;
};

} // namespace tenure
