#pragma once

#include "os/mapped_vector.hpp"
#include "threads/worker_pool.hpp"
#include "tracing/forwarding.hpp"

namespace tenure::detail {

/// The regions that one generation is evacuating, from its selection to the end of its next
/// marking.
class RelocationSet {
public:
    struct Candidate {
        std::size_t region;
        std::size_t live_bytes;
    };

    explicit RelocationSet(HeapMemory& memory)
        : memory_{memory}, by_region_(memory.regions.count()) {}
    ~RelocationSet() { os::unmap(arena_); }
    RelocationSet(const RelocationSet&) = delete;
    RelocationSet& operator=(const RelocationSet&) = delete;

    /// Replaces the tables. No thread can still reach a word that needs the old ones.
    void build(WorkerPool& workers, std::span<const Candidate> candidates);

    [[nodiscard]] Forwarding* of_region(std::size_t region) const { return by_region_[region]; }
    [[nodiscard]] Forwarding* find(StaleAddress address) const {
        return of_region(memory_.regions.index_of(address.key()));
    }
    [[nodiscard]] std::span<Forwarding* const> tables() const { return tables_; }
    [[nodiscard]] std::size_t table_bytes() const { return tables_.size() * bytes_per_table_; }

private:
    void resize_arena(std::size_t bytes);

    HeapMemory& memory_;
    const std::size_t bytes_per_table_ = Forwarding::bytes_for(memory_.regions.region_bytes());
    std::vector<std::atomic<Forwarding*>> by_region_;
    MappedVector<Forwarding*> tables_;
    Span arena_;
};

} // namespace tenure::detail
