#pragma once

#include "os/futex.hpp"
#include "os/mapped_vector.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/worker_pool.hpp"

namespace tenure::detail {

/// The new addresses of one region's objects. It lives outside the region, and keeps a copy of its
/// marks, so the region can be reused while stale references to it remain. It takes 1/32 of the
/// region for that copy, and 8 bytes for each live object.
class Forwarding {
public:
    struct Block {
        std::uint64_t marks;
        std::uint64_t first_entry;
    };

    /// 0 until the object's place is settled, which happens once; its own address if it stays.
    using Entry = std::atomic<Address>;

    /// In an entry: the object is sliding over itself, and will be there in a moment.
    static constexpr Address sliding = 1;

    Forwarding(std::size_t index, Span span, RegionKind kind, Block* blocks, Entry* entries)
        : region{index}, from{kind}, span_{span}, blocks_{blocks}, entries_{entries} {}

    /// An object's entry is found by its rank: each live object is one run of mark bits, so the
    /// runs before it are counted.
    [[nodiscard]] Entry& entry(Address object) const {
        const Block& block = block_at(object);
        return entries_[block.first_entry + runs_in(block.marks & (bit_of(object) - 1))];
    }

    /// The live object that has a word, other than its header, at `address`.
    [[nodiscard]] Object live_object_at(Address address) const;

    /// A thread must hold the region while it reads an object's old copy. That fails after close().
    [[nodiscard]] bool try_hold() {
        if ((holders_.fetch_add(1) & closed_bit) == 0) {
            return true;
        }
        let_go();
        return false;
    }
    void let_go() { --holders_; }

    /// Returns once no other thread reads the region, or will.
    void close();

    static unsigned runs_in(std::uint64_t marks) {
        return static_cast<unsigned>(std::popcount(marks & ~(marks << 1)));
    }

    const std::size_t region;
    const RegionKind from;
    std::atomic<bool> finished{false}; ///< the region has no old copies any more

private:
    static constexpr std::uint32_t closed_bit = 1U << 31;

    [[nodiscard]] const Block& block_at(Address address) const {
        return blocks_[(address - span_.start) / block_bytes];
    }

    const Span span_;
    const Block* const blocks_;
    Entry* const entries_;
    std::atomic<std::uint32_t> holders_{0};
};

/// The regions that one generation is evacuating, from its selection to the end of its next
/// marking.
class RelocationSet {
public:
    struct Candidate {
        std::size_t region;
        MarkBitmap::Census live;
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

private:
    void resize_arena(std::size_t bytes);
    [[nodiscard]] std::size_t table_bytes(const Candidate& candidate) const;
    void fill_table(Address start, const Candidate& candidate);

    HeapMemory& memory_;
    std::vector<std::atomic<Forwarding*>> by_region_;
    MappedVector<Forwarding*> tables_;
    Span arena_;
};

} // namespace tenure::detail
