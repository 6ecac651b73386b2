#include "tracing/inbox.hpp"

#include "spaces/side_table.hpp"

namespace tenure::detail {
namespace {

/// A vector that grows is copied, which for a long one holds up a program's thread for tens of
/// milliseconds. So one that is about to become long takes the address space for `most` at once.
void prepare_for(std::size_t count, std::size_t most, MappedVector<Address>& vector) {
    constexpr std::size_t longest_copy = 8 * kib;
    if (vector.size() + count > longest_copy) {
        vector.reserve(most);
    }
}

} // namespace

std::uint64_t& AddressSet::bits_at(Address address) const {
    return pointer_to<std::uint64_t>(bits_.start)[(address - heap_start_) / block_bytes];
}

bool AddressSet::add(Span heap, std::span<const Address> addresses) {
    if (bits_.empty()) {
        const std::size_t bytes = heap.size() / block_bytes * sizeof(std::uint64_t);
        const Address start = os::try_map(bytes);
        if (start == 0) {
            return false;
        }
        heap_start_ = heap.start;
        bits_ = {start, start + bytes};
    }
    prepare_for(addresses.size(), heap.size() / block_bytes, blocks_);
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
        MappedVector<Address>{}.swap(blocks_);
    }
}

bool Inbox::add_to_set(std::span<const Address> objects) {
    return sets_.with_any([&](AddressSet& set) {
        const bool was_empty = set.empty();
        const bool added = set.add(heap_, objects);
        filled_sets_ += was_empty && added ? 1 : 0;
        return added;
    });
}

void Inbox::add(std::span<const Address> objects) {
    if (objects.empty() || (listed_ + objects.size() > list_limit_ && add_to_set(objects))) {
        return;
    }
    lists_.with_any([&](MappedVector<Address>& list) {
        // Threads that add at the same moment can take the lists a little past their limit.
        prepare_for(objects.size(), list_limit_ + list_limit_ / 8, list);
        list.append(objects);
        listed_ += objects.size();
    });
}

void Inbox::move_to(MappedVector<Address>& destination) {
    lists_.for_each([&](MappedVector<Address>& list) {
        if (!list.empty()) {
            destination.append(list);
            listed_ -= list.size();
            list.reset();
        }
    });
    sets_.for_each([&](AddressSet& set) {
        if (!set.empty()) {
            set.move_some_to(destination, list_limit_);
            filled_sets_ -= set.empty() ? 1 : 0;
        }
    });
}

} // namespace tenure::detail
