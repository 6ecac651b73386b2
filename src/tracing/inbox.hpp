#pragma once

#include "os/lanes.hpp"
#include "os/mapped_vector.hpp"

#include <atomic>

namespace tenure::detail {

/// A set of words of the heap, at one bit each. It is mapped only while it is not empty.
class AddressSet {
public:
    AddressSet() = default;
    ~AddressSet() { os::unmap(bits_); }
    AddressSet(const AddressSet&) = delete;
    AddressSet& operator=(const AddressSet&) = delete;

    /// `heap` is the same in every call. Returns false if the system refuses the memory.
    [[nodiscard]] bool add(Span heap, std::span<const Address> addresses);
    [[nodiscard]] bool empty() const { return blocks_.empty(); }

    /// Moves about `count` members to `destination`, or all if there are fewer.
    void move_some_to(MappedVector<Address>& destination, std::size_t count);

private:
    [[nodiscard]] std::uint64_t& bits_at(Address address) const;

    Address heap_start_ = 0;
    Span bits_;
    MappedVector<Address> blocks_; ///< those with a bit set
};

/// Shaded objects on their way from the barriers to the marker. Any thread may add or take, and one
/// that adds waits for another only if every lane is in use.
///
/// A heap may hold a reference in nearly every word, and all may arrive before any is taken. So the
/// lists have a limit, and what comes beyond it goes to a set, which drops duplicates.
class Inbox {
public:
    /// The lists take at most 1/128 of `max_heap_bytes`.
    Inbox(Span heap, std::size_t max_heap_bytes)
        : heap_{heap}, list_limit_{max_heap_bytes / 128 / sizeof(Address)} {}

    void add(std::span<const Address> objects);

    /// It takes account of every add() that has returned.
    [[nodiscard]] bool empty() const { return listed_ == 0 && filled_sets_ == 0; }

    /// Moves the lists, and a part of each set.
    void move_to(MappedVector<Address>& destination);

private:
    [[nodiscard]] bool add_to_set(std::span<const Address> objects);

    const Span heap_;
    const std::size_t list_limit_;
    Lanes<MappedVector<Address>> lists_;
    Lanes<AddressSet, 3> sets_; ///< few, since each may grow to 1/64 of the heap

    // Changed only by a thread that holds the lane which they count.
    std::atomic<std::size_t> listed_{0};
    std::atomic<unsigned> filled_sets_{0};
};

} // namespace tenure::detail
