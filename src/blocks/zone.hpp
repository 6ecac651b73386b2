#pragma once

#include "blocks/block_addresses.hpp"
#include "os/mapped_vector.hpp"
#include "os/relaxed.hpp"

#include <optional>

namespace tenure::detail::blocks {

/// A range of blocks, of the libgc heap or of scanned native memory: which are free, and which may
/// be resident.
///
/// It hands out the lowest run that fits and gives back the highest, so that the memory in use
/// stays together, on huge pages.
class Zone {
public:
    /// `first` and `capacity` are whole huge pages.
    Zone(BlockAddresses arena, BlockIndex first, std::size_t capacity, bool uses_huge_pages);

    struct Run {
        BlockIndex first = 0;
        std::size_t count = 0;
        std::size_t fresh_bytes = 0; ///< that taking it would add to the committed memory
        Span stale;                  ///< covers all of it that may not be zero
    };

    [[nodiscard]] std::optional<Run> find(std::size_t count);
    void take(const Run& run);
    void put_back(BlockIndex first, std::size_t count);

    /// Gives about `bytes` of free blocks back to the system, and returns how much it did.
    std::size_t release(std::size_t bytes);

    [[nodiscard]] BlockIndex first() const { return first_; }
    /// No block from here on has been used. It needs no lock, and never falls.
    [[nodiscard]] BlockIndex end() const { return first_ + touched_; }
    [[nodiscard]] Span memory() const { return arena_.extent_of(first_, capacity_); }

    /// The few huge pages that it will grow into next.
    [[nodiscard]] Span next_to_be_touched() const;

    // Statistics, which other threads may read.
    [[nodiscard]] std::size_t touched_bytes() const { return touched_ * block_bytes; }
    [[nodiscard]] std::size_t committed_bytes() const {
        return load_relaxed(resident_count_) * block_bytes;
    }
    [[nodiscard]] std::size_t spare_bytes() const {
        return (resident_count_ - taken_count_) * block_bytes;
    }

private:
    /// The bits of 64 blocks.
    struct Group {
        std::uint64_t taken = 0;
        std::uint64_t resident = 0;
    };

    // These count blocks from `first_`.
    [[nodiscard]] bool is_resident(std::size_t block) const {
        return block < touched_ && (groups_[block / 64].resident >> block % 64 & 1) != 0;
    }
    [[nodiscard]] std::size_t next_that_is(bool taken, std::size_t from, std::size_t limit) const;
    void set_huge_end(std::size_t block);

    const BlockAddresses arena_;
    const BlockIndex first_;
    const std::size_t capacity_;
    const bool uses_huge_pages_;
    MappedVector<Group> groups_;
    std::atomic<std::size_t> touched_{0};
    std::size_t resident_count_ = 0;
    std::size_t taken_count_ = 0;
    /// For each length up to the last: no free run of that many blocks starts lower.
    std::array<std::size_t, 8> search_from_{};
    std::size_t huge_end_;
};

} // namespace tenure::detail::blocks
