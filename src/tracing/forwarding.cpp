#include "tracing/forwarding.hpp"

namespace tenure::detail {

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

// The arena is kept while it fits, because faulting it in again would slow every cycle.
void RelocationSet::resize_arena(std::size_t bytes) {
    if (bytes > arena_.size() || arena_.size() > 4 * bytes + 4 * mib) {
        os::unmap(std::exchange(arena_, {}));
        const std::size_t size = bytes + bytes / 2 + 4 * kib;
        arena_.start = os::map_or_die(size, "the forwarding tables");
        arena_.end = arena_.start + size;
    }
}

void RelocationSet::build(std::span<const Candidate> candidates) {
    for (const Forwarding* table : tables_) {
        by_region_[table->region] = nullptr;
    }
    tables_.clear();

    const std::size_t block_count = memory_.regions.region_bytes() / block_bytes;
    const std::size_t fixed_bytes = sizeof(Forwarding) + block_count * sizeof(Forwarding::Block);
    std::size_t bytes = 0;
    for (const Candidate& candidate : candidates) {
        // A run that crosses into a block is counted there again.
        bytes += fixed_bytes + (candidate.live.objects + block_count) * sizeof(Forwarding::Entry);
    }
    resize_arena(bytes);

    Address free = arena_.start;
    for (const Candidate& candidate : candidates) {
        const Span span = memory_.regions[candidate.region].span;
        auto* const blocks = pointer_to<Forwarding::Block>(free + sizeof(Forwarding));
        std::size_t entry_count = 0;
        for (std::size_t i = 0; i < block_count; ++i) {
            const std::uint64_t marks = memory_.marks.block(span.start + i * block_bytes);
            blocks[i] = {marks, entry_count};
            entry_count += marks == 0 ? 0 : Forwarding::runs_in(marks);
        }
        auto* const entries = pointer_to<Forwarding::Entry>(free + fixed_bytes);
        std::uninitialized_value_construct_n(entries, entry_count);
        auto* const table = new (pointer_to(free)) Forwarding{
            candidate.region, span, memory_.regions.kind(candidate.region), blocks, entries};
        tables_.push_back(table);
        by_region_[candidate.region] = table;
        free = address_of(entries + entry_count);
    }
}

} // namespace tenure::detail
