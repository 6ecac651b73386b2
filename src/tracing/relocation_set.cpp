#include "tracing/relocation_set.hpp"

namespace tenure::detail {

// The arena is kept while it fits, because faulting it in again would slow every cycle.
void RelocationSet::resize_arena(std::size_t bytes) {
    if (bytes > arena_.size() || arena_.size() > 3 * bytes + mib) {
        os::unmap(std::exchange(arena_, {}));
        const std::size_t size = bytes + bytes / 2 + 4 * kib;
        arena_.start = os::map_or_die(size, "the forwarding tables");
        arena_.end = arena_.start + size;
    }
}

void RelocationSet::build(WorkerPool& workers, std::span<const Candidate> candidates) {
    for (const Forwarding* table : tables_) {
        by_region_[table->region] = nullptr;
    }
    tables_.clear();
    resize_arena(candidates.size() * bytes_per_table_);
    for (Span rest = arena_; tables_.size() < candidates.size();) {
        tables_.push_back(pointer_to<Forwarding>(rest.bump(bytes_per_table_)));
    }
    workers.for_each_index(candidates.size(), [&](std::size_t index) {
        const std::size_t region = candidates[index].region;
        by_region_[region] = Forwarding::build(address_of(tables_[index]), memory_, region);
    });
}

} // namespace tenure::detail
