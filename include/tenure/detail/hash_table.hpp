#pragma once

#include <tenure/detail/entries.hpp>
#include <tenure/detail/hash_iterator.hpp>
#include <tenure/detail/key_forms.hpp>

namespace tenure::detail {

/// The table under HashMap and HashSet: a ProbeTable, and an array with the entries.
template <class Entries, class Hash, class Equal>
class HashTable {
    using Table = ProbeTable;
    using Slot = typename Entries::Slot;

public:
    using key_type = typename Entries::Key;
    using value_type = std::remove_const_t<typename Entries::Visible>;
    using size_type = std::size_t;
    using hasher = Hash;
    using key_equal = Equal;
    using iterator = HashIterator<Slot, typename Entries::Visible>;
    using const_iterator = HashIterator<Slot, const value_type>;

    HashTable() noexcept = default;
    HashTable(HashTable&& other) noexcept { swap(other); }

    HashTable(const HashTable& other) {
        reserve(other.size());
        for (const value_type& entry : other) {
            Entries::with_copy(entry, [&](auto&&... parts) { add({}, std::move(parts)...); });
        }
    }

    HashTable& operator=(HashTable other) noexcept {
        swap(other);
        return *this;
    }

    [[nodiscard]] size_type size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] hasher hash_function() const { return {}; }
    [[nodiscard]] key_equal key_eq() const { return {}; }

    iterator begin() noexcept { return first_entry(); }
    iterator end() noexcept { return {}; }
    [[nodiscard]] const_iterator begin() const noexcept { return first_entry(); }
    [[nodiscard]] const_iterator end() const noexcept { return {}; }

    iterator erase(const_iterator position) {
        remove(index_of(position));
        return ++iterator_at(index_of(position));
    }

    /// Keeps the capacity. Assign `{}` to give that up too.
    void clear() {
        if (groups_ != nullptr) {
            table().for_each_taken([&](size_type index) { Entries::vacate((*slots_)[index]); });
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

    void swap(HashTable& other) noexcept {
        std::swap(groups_, other.groups_);
        std::swap(slots_, other.slots_);
        std::swap(size_, other.size_);
        std::swap(room_, other.room_);
        std::swap(seed_, other.seed_);
    }

    friend bool operator==(const HashTable& a, const HashTable& b) {
        return a.size() == b.size() && std::all_of(a.begin(), a.end(), [&](const auto& entry) {
                   const Spot spot = b.locate(Entries::key_of(entry));
                   return spot.found && Entries::value_of(*spot.entry) == Entries::value_of(entry);
               });
    }

protected:
    using Keys = HashedKeys<key_type, Hash, Equal>;

    struct Spot {
        iterator entry;
        bool found;
        std::uint64_t hash;
        size_type capacity; ///< of the table that the hash is for
    };

    template <class Probe>
    [[nodiscard]] TENURE_INLINE Spot locate(const Probe& key) const {
        Table::Groups* const groups = groups_;
        if (groups == nullptr) {
            return {};
        }
        const Table probes{groups};
        const std::uint64_t hash = hash_of(key, probes.capacity());
        Array<Slot>* const slots = slots_;
        const size_type found = probes.find(seeded(hash, probes), [&](size_type index) {
            return Equal{}(Entries::key_of((*slots)[index]), key);
        });
        return {{probes, slots, found}, found != Table::none, hash, probes.capacity()};
    }

    template <class Probe>
    [[nodiscard]] TENURE_INLINE Spot search(const Probe& key) const {
        return locate(key);
    }

    template <class... Value>
    iterator add(const Spot& spot, key_type&& key, Value&&... value) {
        if (room_ == 0) [[unlikely]] {
            // If erased slots took much of the room, getting rid of them is enough.
            const size_type usable = groups_ == nullptr ? 0 : table().usable();
            rebuild(size_ < usable - usable / 4 ? usable : usable + 1);
        }
        const Table probes = table();
        const std::uint64_t hash =
            seeded(spot.capacity == probes.capacity() ? spot.hash : hash_of(key, probes.capacity()),
                   probes);
        const size_type index = probes.find_free(hash);
        Entries::fill((*slots_)[index], std::move(key), std::forward<Value>(value)...);
        room_ -= probes.is_empty(index) ? 1 : 0;
        probes.take(index, hash);
        ++size_;
        return iterator_at(index);
    }

    void remove_found(const Spot& spot) { remove(index_of(spot.entry)); }

private:
    [[nodiscard]] Table table() const noexcept { return Table{groups_}; }
    [[nodiscard]] iterator iterator_at(size_type index) const { return {table(), slots_, index}; }

    [[nodiscard]] iterator first_entry() const noexcept {
        return empty() ? iterator{} : iterator_at(table().next_taken(0));
    }

    /// Texts that were chosen to collide can do little harm in a small table, so it spares itself
    /// SipHash, and hashes only their ends.
    template <class Probe>
    TENURE_INLINE static std::uint64_t hash_of(const Probe& key,
                                               [[maybe_unused]] size_type capacity) {
        if constexpr (Keys::by_text) {
            constexpr size_type small = 16;
            if (capacity <= small) {
                return hash_ends(Keys::probe(key));
            }
        }
        return Hash{}(key);
    }

    /// Each table has its own seed, or one's order would crowd the keys together in another. In a
    /// table that outgrows the cache, a run of consecutive hashes goes to consecutive groups, which
    /// the processor can prefetch. A run is shorter than the table, so its keys never collide.
    [[nodiscard]] std::uint64_t seeded(std::uint64_t hash, Table probes) const noexcept {
        constexpr std::uint64_t run_length = 256;
        constexpr std::uint64_t next_group_other_tag = 0x9E3779B900000001;
        const std::uint64_t in_run = probes.capacity() >= 32 * run_length ? hash % run_length : 0;
        return mix((hash - in_run) ^ seed_) + in_run * next_group_other_tag;
    }

    void remove(size_type index) {
        const Table probes = table();
        probes.release(index);
        room_ += probes.is_empty(index) ? 1 : 0;
        --size_;
        Entries::vacate((*slots_)[index]);
    }

    /// The hash of a Ref is in its object, which is seldom in the cache when a table is rebuilt.
    static void prefetch_object([[maybe_unused]] const Array<Slot>& slots,
                                [[maybe_unused]] size_type index) noexcept {
        if constexpr (is_ref<key_type>) {
            constexpr size_type ahead = 16;
            const void* const object = Entries::key_of(slots[(index + ahead) & (slots.size() - 1)]);
            __builtin_prefetch(object);
        }
    }

    void rebuild(size_type count) {
        Table::Groups* const groups = Table::make_groups(count);
        const Table probes{groups};
        Array<Slot>* const slots = Entries::make_slots(probes.capacity());
        Array<Slot>* const old_slots = slots_;
        const StackPin pins[] = {StackPin{groups}, StackPin{slots}, StackPin{groups_},
                                 StackPin{old_slots}};
        if (old_slots == nullptr) {
            seed_ = fresh_seed();
        } else {
            table().for_each_taken([&](size_type old_index) {
                prefetch_object(*old_slots, old_index);
                Slot& slot = (*old_slots)[old_index];
                const std::uint64_t hash =
                    seeded(hash_of(Entries::key_of(slot), probes.capacity()), probes);
                const size_type index = probes.find_free(hash);
                probes.take(index, hash);
                (*slots)[index] = std::move(slot);
            });
        }
        groups_ = groups;
        slots_ = slots;
        // Programs expect the destructors of their own types to run on the finalizer thread.
        if (std::is_same_v<Slot, std::string> && old_slots != nullptr) {
            detail::retire(old_slots);
        }
        room_ = probes.usable() - size_;
    }

    Ref<Table::Groups> groups_;
    Ref<Array<Slot>> slots_;
    size_type size_ = 0;
    size_type room_ = 0; ///< how many more empty slots may be taken
    std::uint64_t seed_ = 0;

public:
    using Fields = tenure::Fields<HashTable, &HashTable::groups_, &HashTable::slots_>;
};

template <class Entries, class Hash, class Equal>
inline constexpr bool owns_storage<HashTable<Entries, Hash, Equal>> = true;

} // namespace tenure::detail
