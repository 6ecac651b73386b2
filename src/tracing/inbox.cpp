#include "tracing/inbox.hpp"

#include "spaces/side_table.hpp"

namespace tenure::detail {

std::uint64_t& AddressSet::bits_at(Address address) const {
    return pointer_to<std::uint64_t>(bits_.start)[(address - heap_.start) / block_bytes];
}

bool AddressSet::add(std::span<const Address> addresses) {
    if (bits_.empty()) {
        const std::size_t bytes = heap_.size() / block_bytes * sizeof(std::uint64_t);
        const Address start = os::try_map(bytes);
        if (start == 0) {
            return false;
        }
        bits_ = {start, start + bytes};
    }
    for (const Address address : addresses) {
        std::uint64_t& bits = bits_at(address);
        if (bits == 0) {
            blocks_.push_back(align_down(address, block_bytes));
        }
        bits |= bit_of(address);
    }
    return true;
}

void AddressSet::move_some_to(MappedVector<Address>& destination, std::size_t count) {
    for (const std::size_t enough = destination.size() + count;
         !empty() && destination.size() < enough;) {
        const Address block = blocks_.pop_back();
        for_each_bit(std::exchange(bits_at(block), 0), block,
                     [&](Address address) { destination.push_back(address); });
    }
    if (empty()) {
        os::unmap(std::exchange(bits_, {}));
        blocks_.reset();
    }
}

// `heap` spans twice -Xmx, so a full list takes 1/128 of -Xmx.
Inbox::Inbox(Span heap, bool reserve)
    : list_limit_{heap.size() / 256 / sizeof(Address)}, //
      filling_overflow_{heap}, taken_overflow_{heap} {
    if (reserve) {
        filling_.reserve(list_limit_);
        taken_.reserve(list_limit_);
    }
}

void Inbox::add(std::span<const Address> objects) {
    const std::lock_guard lock{lock_};
    if (filling_.size() + objects.size() <= list_limit_ || !filling_overflow_.add(objects)) {
        filling_.append(objects);
    }
}

bool Inbox::empty() {
    const std::lock_guard lock{lock_};
    return filling_.empty() && filling_overflow_.empty() && taken_overflow_.empty();
}

void Inbox::move_to(MappedVector<Address>& destination) {
    {
        const std::lock_guard lock{lock_};
        filling_.swap(taken_);
        if (taken_overflow_.empty()) {
            filling_overflow_.swap(taken_overflow_);
        }
    }
    if (!taken_.empty()) {
        destination.append(taken_);
        taken_.reset();
    }
    taken_overflow_.move_some_to(destination, list_limit_);
}

} // namespace tenure::detail
