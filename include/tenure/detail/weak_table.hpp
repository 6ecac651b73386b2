#pragma once

#include <tenure/detail/key_forms.hpp>
#include <tenure/detail/weak_entries.hpp>

namespace tenure::detail {

/// The hash table under WeakMap. Its slots lead to cells, and each cell to an entry.
template <class K, class V>
class WeakTable : WholeObject {
    using Table = ProbeTable;
    using Slot = WeakSlot;
    using Entry = WeakEntry<K, V>;

public:
    using key_type = K;
    using value_type = std::pair<const K, V>;
    using size_type = std::size_t;
    using iterator = WeakMapIterator<Entry, value_type>;
    using const_iterator = WeakMapIterator<Entry, const value_type>;

    WeakTable() noexcept = default;
    WeakTable(const WeakTable&) = delete;
    WeakTable& operator=(const WeakTable&) = delete;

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

protected:
    using Keys = HashedKeys<K, KeyHash<K>, KeyEqual<K>>;

    struct Spot {
        iterator entry;
        bool found;
        std::uint64_t hash;
    };

    template <class Probe>
    [[nodiscard]] Spot locate(const Probe& key) const {
        const StackPin owner{this};
        const std::uint64_t hash = mix(KeyHash<K>{}(key) ^ seed_);
        Entry* entry = nullptr;
        const auto matches = [&](size_type index) {
            const Slot slot = (*slots_)[index];
            entry = slot.hash == hash ? static_cast<Entry*>(read_entry_cell(slot.cell)) : nullptr;
            return entry != nullptr && KeyEqual<K>{}(entry->first, key);
        };
        const size_type index = size_ == 0 ? Table::none : table().find(hash, matches);
        return index == Table::none ? Spot{{}, false, hash}
                                    : Spot{{place(index), entry}, true, hash};
    }

    /// Hashing a key gives it an identity, which a search of an empty map can do without.
    template <class Probe>
    [[nodiscard]] Spot search(const Probe& key) const {
        return size_ == 0 ? Spot{{}, false, 0} : locate(key);
    }

    iterator add(const Spot& spot, K&& key, V&& value) {
        sample_for_cleared(spot.hash);
        return link(spot.hash, tenure::make<Entry>(std::move(key), std::move(value)));
    }

    void remove_found(const Spot& spot) {
        remove(index_of(spot.entry));
        release_if_empty();
    }

private:
    /// See WeakMapAnchor.
    static constexpr size_type most_unanchored_entries = 256;

    /// Storage up to this capacity is kept, for a map that is often emptied and filled again.
    static constexpr size_type kept_capacity = 16;

    [[nodiscard]] Table table() const noexcept { return Table{groups_}; }

    [[nodiscard]] typename iterator::Place place(size_type index) const noexcept {
        return {this, table(), slots_, index};
    }

    [[nodiscard]] iterator first_entry() const noexcept {
        return size_ == 0 ? iterator{} : iterator{place(0)};
    }

    iterator link(std::uint64_t hash, Entry* entry) {
        constexpr size_type sparsest = 16;
        if (room_ == 0 || (size_ + kept_capacity) * sparsest < table().capacity()) [[unlikely]] {
            const size_type count = size();
            rebuild(count + count / 2 + 1);
        }
        if (size_ >= most_unanchored_entries && anchor_ == nullptr) [[unlikely]] {
            anchor_ = make_pinned<WeakMapAnchor>();
        }
        const void* const owner = anchor_ != nullptr ? anchor_.get() : static_cast<void*>(this);
        const Slot slot{hash, make_entry_cell(owner, entry->first.get(), entry)};
        const size_type index = table().find_free(hash);
        room_ -= table().is_empty(index) ? 1 : 0;
        table().take(index, hash);
        (*slots_)[index] = slot;
        ++size_;
        return {place(index), entry};
    }

    void remove(size_type index) const noexcept {
        const StackPin owner{this};
        drop_cell((*slots_)[index].cell);
        table().release(index);
        room_ += table().is_empty(index) ? 1 : 0;
        --size_;
    }

    void forget_cleared() const noexcept {
        const StackPin owner{this};
        if (const std::uint64_t now = entry_clearings();
            std::exchange(clearings_, now) != now && size_ != 0) {
            table().for_each_taken([&](size_type index) {
                if (is_cleared((*slots_)[index].cell)) {
                    remove(index);
                }
            });
            release_if_empty();
        }
    }

    /// Looks at one random entry, so cleared ones are noticed as soon as they are common, even if
    /// nobody asks for the size.
    void sample_for_cleared(std::uint64_t hash) const noexcept {
        if (size_ == 0 || entry_clearings() == clearings_) {
            return;
        }
        const StackPin owner{this};
        const size_type index = table().next_taken(hash % table().capacity());
        if (index != Table::none && is_cleared((*slots_)[index].cell)) {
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
        const StackPin pins[] = {StackPin{groups}, StackPin{slots}, StackPin{groups_},
                                 StackPin{slots_}};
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
    mutable Ref<WeakMapAnchor> anchor_; ///< null while the map is small
    mutable size_type size_ = 0;        ///< with cleared entries that it has not noticed
    mutable size_type room_ = 0;        ///< how many more empty slots may be taken
    mutable std::uint64_t clearings_ = 0;
    const std::uint64_t seed_ = fresh_seed();

public:
    using Fields =
        tenure::Fields<WeakTable, &WeakTable::groups_, &WeakTable::slots_, &WeakTable::anchor_>;
};

} // namespace tenure::detail
