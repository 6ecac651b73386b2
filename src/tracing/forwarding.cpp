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

// An object that reaches into a block is counted there again, so each block may add one entry.
std::size_t RelocationSet::table_bytes(const Candidate& candidate) const {
    const std::size_t block_count = memory_.regions.region_bytes() / block_bytes;
    return sizeof(Forwarding) + block_count * sizeof(Forwarding::Block) +
           (candidate.live.objects + block_count) * sizeof(Forwarding::Entry);
}

void RelocationSet::fill_table(Address start, const Candidate& candidate) {
    const Span span = memory_.regions[candidate.region].span;
    const std::size_t block_count = span.size() / block_bytes;
    auto* const blocks = pointer_to<Forwarding::Block>(start + sizeof(Forwarding));
    std::size_t entry_count = 0;
    for (std::size_t i = 0; i < block_count; ++i) {
        const std::uint64_t marks = memory_.marks.block(span.start + i * block_bytes);
        blocks[i] = {marks, entry_count};
        entry_count += marks == 0 ? 0 : Forwarding::runs_in(marks);
    }
    auto* const entries = pointer_to<Forwarding::Entry>(address_of(blocks + block_count));
    std::uninitialized_value_construct_n(entries, entry_count);
    by_region_[candidate.region] = new (pointer_to(start))
        Forwarding{candidate.region, span, memory_.regions.kind(candidate.region), blocks, entries};
}

void RelocationSet::build(WorkerPool& workers, std::span<const Candidate> candidates) {
    for (const Forwarding* table : tables_) {
        by_region_[table->region] = nullptr;
    }
    tables_.clear();

    std::size_t bytes = 0;
    for (const Candidate& candidate : candidates) {
        bytes += table_bytes(candidate);
    }
    resize_arena(bytes);
    for (Span rest = arena_; const Candidate& candidate : candidates) {
        tables_.push_back(pointer_to<Forwarding>(rest.bump(table_bytes(candidate))));
    }
    workers.for_each_index(candidates.size(), [&](std::size_t index) {
        fill_table(address_of(tables_[index]), candidates[index]);
    });
}

} // namespace tenure::detail
