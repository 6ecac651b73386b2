#pragma once

#include "os/mapped_vector.hpp"

#include <mutex>

namespace tenure::detail {

/// A set of words of the heap, at one bit each. It is mapped only while it is not empty.
class AddressSet {
public:
    explicit AddressSet(Span heap) : heap_{heap} {}
    ~AddressSet() { os::unmap(bits_); }
    AddressSet(const AddressSet&) = delete;
    AddressSet& operator=(const AddressSet&) = delete;

    /// Returns false if the system refuses the memory.
    [[nodiscard]] bool add(std::span<const Address> addresses);
    [[nodiscard]] bool empty() const { return blocks_.empty(); }

    /// Moves about `count` members to `destination`, or all if there are fewer.
    void move_some_to(MappedVector<Address>& destination, std::size_t count);

    void swap(AddressSet& other) noexcept {
        std::swap(bits_, other.bits_);
        blocks_.swap(other.blocks_);
    }

private:
    [[nodiscard]] std::uint64_t& bits_at(Address address) const;

    const Span heap_;
    Span bits_;
    MappedVector<Address> blocks_; ///< those with a bit set
};

/// Objects that any thread may add to, and one thread takes. The lock is held only for a short
/// copy or a swap, because a mutator's barrier may be waiting for it.
///
/// A heap may hold a reference in nearly every word, and all may arrive before any is taken. So the
/// list has a limit, and what comes beyond it goes to a set.
class Inbox {
public:
    /// `reserve`: takes the list's address space now, which spares it the copying of growth.
    Inbox(Span heap, bool reserve);

    void add(std::span<const Address> objects);

    // For the thread that takes.

    [[nodiscard]] bool empty();

    /// Moves the list, and a part of the set.
    void move_to(MappedVector<Address>& destination);

private:
    const std::size_t list_limit_;
    std::mutex lock_;
    MappedVector<Address> filling_;
    MappedVector<Address> taken_;
    AddressSet filling_overflow_;
    AddressSet taken_overflow_;
};

} // namespace tenure::detail
