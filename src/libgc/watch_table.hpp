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
        for (std::size_t at = home_of(key); index_[at] != 0; at = (at + 1) & (index_.size() - 1)) {
            if (Slot& slot = slots_[index_[at] - 1]; slot.entry.key == key) {
                return &slot.entry;
            }
        }
        return nullptr;
    }

    /// No entry has its key.
    void insert(const Entry& entry) {
        if (++indexed_ > index_.size() * 3 / 4) {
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
        for (const Number number : doubtful_) {
            if (slots_[number].entry.key != 0) {
                visit(slots_[number].entry);
            }
        }
    }

    /// Stops doubting the entries that are settled.
    template <class Test>
    void settle(Test is_settled) {
        doubtful_.erase_if([&](Number number) {
            Slot& slot = slots_[number];
            slot.is_doubtful = slot.entry.key != 0 && !is_settled(slot.entry);
            return !slot.is_doubtful;
        });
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

    struct Slot {
        Entry entry{};
        bool is_doubtful = false; ///< its number is in `doubtful_`, even if it has been erased
    };

    [[nodiscard]] Number number_of(Entry& entry) const {
        return static_cast<Number>(reinterpret_cast<Slot*>(&entry) - slots_.begin());
    }

    [[nodiscard]] std::size_t home_of(Address key) const {
        return key * 0x9E37'79B9'7F4A'7C15 >> (64 - std::countr_zero(index_.size()));
    }

    void doubt(Number number) {
        if (!std::exchange(slots_[number].is_doubtful, true)) {
            doubtful_.push_back(number);
        }
    }

    void add_to_index(Number number) {
        std::size_t at = home_of(slots_[number].entry.key);
        while (index_[at] != 0) {
            at = (at + 1) & (index_.size() - 1);
        }
        index_[at] = number + 1;
    }

    void rebuild_index() {
        index_.clear();
        for (std::size_t left = std::bit_ceil(slots_.size() * 2 + 256); left != 0; --left) {
            index_.push_back(0);
        }
        for_each([&](Entry& entry) { add_to_index(number_of(entry)); });
        indexed_ = size() + 1;
    }

    MappedVector<Slot> slots_;
    MappedVector<Number> free_;
    MappedVector<Number> doubtful_;
    MappedVector<Number> index_; ///< open addressing; each is a slot's number plus one, or 0
    std::size_t indexed_ = 0;
    std::size_t reviewed_ = 0;
};

} // namespace tenure::detail::libgc
