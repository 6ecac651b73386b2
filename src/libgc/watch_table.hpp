#pragma once

#include "os/mapped_vector.hpp"

#include <bit>

namespace tenure::detail::libgc {

/// Entries that wait for objects to die, found by their `key`, which is never 0.
///
/// A pause should not have to look at those whose objects are long known to be marked. So the table
/// lists the *doubtful* ones: those that are new, and those that a review has not found settled. A
/// full marking starts a new review, which goes on in small steps while the markers run.
template <class Entry>
class WatchTable {
public:
    [[nodiscard]] std::size_t size() const { return slots_.size() - free_.size(); }

    [[nodiscard]] Entry* find(Address key) const {
        if (index_.empty() || key == 0) {
            return nullptr;
        }
        const Hash hash = hash_of(key);
        for (std::size_t at = home_of(hash); index_[at].hash != 0; at = after(at)) {
            if (index_[at].hash == hash && slots_[index_[at].number].entry.key == key) {
                return &slots_[index_[at].number].entry;
            }
        }
        return nullptr;
    }

    /// No entry has its key.
    void insert(const Entry& entry) {
        if (indexed_ >= index_.size() * 3 / 4) {
            rebuild_index();
        }
        if (free_.empty()) {
            free_.push_back(static_cast<Number>(slots_.size()));
            slots_.push_back({});
        }
        const Number number = free_.pop_back();
        slots_[number].entry = entry;
        add_to_index(number);
        doubt(number);
    }

    /// The index is left as it is, which spares a pause a cache miss. A look-up compares the key.
    void erase(Entry& entry) {
        entry.key = 0;
        free_.push_back(number_of(entry));
    }

    /// After a change to it.
    void doubt(Entry& entry) { doubt(number_of(entry)); }

    void begin_review() { reviewed_ = 0; }

    /// Looks at up to `most` entries, and returns whether the review is complete.
    template <class Test>
    bool review(std::size_t most, Test is_settled) {
        for (; most != 0 && reviewed_ < slots_.size(); --most, ++reviewed_) {
            const Slot& slot = slots_[reviewed_];
            if (slot.entry.key != 0 && !slot.is_doubtful && !is_settled(slot.entry)) {
                doubt(static_cast<Number>(reviewed_));
            }
        }
        return reviewed_ >= slots_.size();
    }

    /// `visit` may erase the entry.
    template <class Visit>
    void for_each_doubtful(Visit visit) {
        for (std::size_t index = 0; index < doubtful_.size(); ++index) {
            if (Entry& entry = doubtful_slot(index).entry; entry.key != 0) {
                visit(entry);
            }
        }
    }

    /// Stops doubting the entries that are settled.
    template <class Test>
    void settle(Test is_settled) {
        std::size_t kept = 0;
        for (std::size_t index = 0; index < doubtful_.size(); ++index) {
            Slot& slot = doubtful_slot(index);
            slot.is_doubtful = slot.entry.key != 0 && !is_settled(slot.entry);
            doubtful_[kept] = doubtful_[index];
            kept += slot.is_doubtful ? 1 : 0;
        }
        doubtful_.truncate(kept);
        if (reviewed_ >= slots_.size()) {
            reviewed_ = ~std::size_t{0}; // whatever is added from now on starts as doubtful
        }
    }

    template <class Visit>
    void for_each(Visit visit) {
        for (Slot& slot : slots_) {
            if (slot.entry.key != 0) {
                visit(slot.entry);
            }
        }
    }

private:
    using Number = std::uint32_t;

    using Hash = std::uint32_t;

    struct IndexEntry {
        Hash hash = 0; ///< 0 if it is empty
        Number number = 0;
    };

    struct Slot {
        Entry entry{};
        bool is_doubtful = false; ///< its number is in `doubtful_`, even if it has been erased
    };

    [[nodiscard]] Number number_of(Entry& entry) const {
        return static_cast<Number>(reinterpret_cast<Slot*>(&entry) - slots_.begin());
    }

    static Hash hash_of(Address key) {
        return static_cast<Hash>(key * 0x9E37'79B9'7F4A'7C15 >> 32) | 1;
    }
    [[nodiscard]] std::size_t home_of(Hash hash) const { return hash * index_.size() >> 32; }
    [[nodiscard]] std::size_t after(std::size_t at) const { return (at + 1) & (index_.size() - 1); }

    /// A pause goes through them in order, and most of its time would go on cache misses.
    Slot& doubtful_slot(std::size_t index) const {
        constexpr std::size_t ahead = 12;
        if (index + 2 * ahead < doubtful_.size()) {
            __builtin_prefetch(&slots_[doubtful_[index + 2 * ahead]]);
            __builtin_prefetch(pointer_to(slots_[doubtful_[index + ahead]].entry.key));
        }
        return slots_[doubtful_[index]];
    }

    void doubt(Number number) {
        if (!std::exchange(slots_[number].is_doubtful, true)) {
            doubtful_.push_back(number);
        }
    }

    /// It takes the place that an erased entry of the same key has left, if there is one: programs
    /// register one address again and again.
    void add_to_index(Number number) {
        const Hash hash = hash_of(slots_[number].entry.key);
        const auto is_left_over = [&](IndexEntry found) {
            const Address key = slots_[found.number].entry.key;
            return found.number == number || key == 0 || hash_of(key) != hash;
        };
        std::size_t at = home_of(hash);
        while (index_[at].hash != 0 && (index_[at].hash != hash || !is_left_over(index_[at]))) {
            at = after(at);
        }
        indexed_ += index_[at].hash == 0 ? 1 : 0;
        index_[at] = {hash, number};
    }

    void rebuild_index() {
        index_.clear();
        for (std::size_t left = std::bit_ceil(slots_.size() * 2 + 256); left != 0; --left) {
            index_.push_back({});
        }
        indexed_ = 0;
        for_each([&](Entry& entry) { add_to_index(number_of(entry)); });
    }

    MappedVector<Slot> slots_;
    MappedVector<Number> free_;
    MappedVector<Number> doubtful_;
    MappedVector<IndexEntry> index_; ///< open addressing
    std::size_t indexed_ = 0;
    std::size_t reviewed_ = 0;
};

} // namespace tenure::detail::libgc
