#pragma once

#include <tenure/detail/probe_table.hpp>

#include <iterator>

namespace tenure::detail {

/// Walks the taken slots. It points to both of a table's arrays, and so keeps them where they are.
template <class Slot, class Entry>
class HashIterator {
public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::remove_const_t<Entry>;
    using difference_type = std::ptrdiff_t;
    using pointer = Entry*;
    using reference = Entry&;

    /// The end of every table.
    HashIterator() = default;
    HashIterator(ProbeTable table, Array<Slot>* slots, std::size_t index) noexcept
        : table_{table}, slots_{slots}, index_{index} {}

    template <std::same_as<const Entry> Constant>
    operator HashIterator<Slot, Constant>() const noexcept {
        return {table_, slots_, index_};
    }

    Entry& operator*() const noexcept { return (*slots_)[index_]; }
    Entry* operator->() const noexcept { return std::addressof(**this); }

    HashIterator& operator++() noexcept {
        index_ = table_.next_taken(index_ + 1);
        return *this;
    }

    HashIterator operator++(int) noexcept {
        const HashIterator before = *this;
        ++*this;
        return before;
    }

    friend bool operator==(const HashIterator& a, const HashIterator& b) noexcept {
        return a.index_ == b.index_;
    }

    friend HashIterator<Slot, value_type> unconst(const HashIterator& iterator) noexcept {
        return {iterator.table_, iterator.slots_, iterator.index_};
    }

    friend std::size_t index_of(const HashIterator& iterator) noexcept { return iterator.index_; }

private:
    ProbeTable table_{nullptr};
    Array<Slot>* slots_ = nullptr;
    std::size_t index_ = ProbeTable::none;
};

} // namespace tenure::detail
