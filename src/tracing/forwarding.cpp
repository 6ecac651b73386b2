#include "tracing/forwarding.hpp"

#include "os/futex.hpp"

#include <memory>

namespace tenure::detail {

std::size_t Forwarding::bytes_for(std::size_t region_bytes) {
    return sizeof(Forwarding) + region_bytes / block_bytes * (sizeof(Block) + sizeof(Pins));
}

Forwarding* Forwarding::build(Address place, const HeapMemory& memory, std::size_t region) {
    const Span span = memory.regions[region].span;
    const std::size_t count = span.size() / block_bytes;
    auto* const blocks = pointer_to<Block>(place + sizeof(Forwarding));
    for (std::size_t i = 0; i < count; ++i) {
        new (blocks + i) Block{memory.marks.block(span.start + i * block_bytes), unmoved};
    }
    auto* const left_behind = pointer_to<std::atomic<Pins>>(address_of(blocks + count));
    std::uninitialized_value_construct_n(left_behind, count);
    return new (pointer_to(place))
        Forwarding{region, span, memory.regions.kind(region), blocks, left_behind};
}

Address Forwarding::address_beside_pins(Address object, Word entry) const {
    const Word state = entry & state_bits;
    if (state == sliding) {
        return 0;
    }
    const Pins pins = state == unmoved ? static_cast<Pins>(entry >> pins_shift)
                                       : left_behind_[index_of(object)].load();
    if ((pins & pin_bit(object)) != 0) {
        return object;
    }
    if (state == unmoved) {
        return 0;
    }
    Address address = entry - state;
    for_each_in_group(object, pins,
                      [&](Span live) { address += live.end < object ? live.size() : 0; });
    return address;
}

Address Forwarding::pin(Address object) {
    std::atomic<Word>& entry = block_at(object).entry;
    for (os::Backoff backoff;;) {
        if (const Address settled = settled_address(object)) {
            return settled;
        }
        if (Word seen = entry; (seen & state_bits) == unmoved) {
            entry.compare_exchange_strong(seen, seen | Word{pin_bit(object)} << pins_shift);
        } else {
            backoff.wait();
        }
    }
}

std::optional<Forwarding::Pins> Forwarding::pins_if_unmoved(Address group) const {
    const Word entry = block_at(group).entry;
    if ((entry & state_bits) != unmoved) {
        return std::nullopt;
    }
    return static_cast<Pins>(entry >> pins_shift);
}

// Pins are only ever added, and none once the group has moved. So a thread that loses the race adds
// to `left_behind_` only what the winner has added too.
bool Forwarding::try_move(Address group, Pins pins, Address start) {
    if (pins != 0) {
        left_behind_[index_of(group)] |= pins;
    }
    Word expected = Word{pins} << pins_shift;
    return block_at(group).entry.compare_exchange_strong(
        expected, start + word_bytes + (pins == 0 ? moved : moved_but_pins));
}

bool Forwarding::try_begin_slide(Address group) {
    Word expected = unmoved;
    return block_at(group).entry.compare_exchange_strong(expected, sliding);
}

void Forwarding::end_slide(Address group, Address start) {
    block_at(group).entry = start + word_bytes + moved;
}

Address Forwarding::end_of_run(Address block_start) const {
    for (Address at = block_start; at < span_.end; at += block_bytes) {
        if (const auto words = static_cast<unsigned>(std::countr_one(block_at(at).marks));
            words < 64) {
            return at + words * word_bytes;
        }
    }
    return span_.end;
}

Object Forwarding::live_object_at(Address address) const {
    if ((block_at(address).marks & bit_of(address)) == 0) {
        return {};
    }
    Address at = align_down(address, block_bytes);
    std::uint64_t unmarked = ~block_at(at).marks & (bit_of(address) - 1);
    while (unmarked == 0) {
        at -= block_bytes;
        unmarked = ~block_at(at).marks;
    }
    return Object{at + static_cast<unsigned>(std::bit_width(unmarked)) * word_bytes};
}

void Forwarding::close() {
    holders_ |= closed_bit;
    for (os::Backoff backoff; holders_ != closed_bit;) {
        backoff.wait();
    }
}

} // namespace tenure::detail
