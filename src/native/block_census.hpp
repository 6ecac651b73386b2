#pragma once

#include "os/address.hpp"

#include <array>
#include <atomic>
#include <optional>

namespace tenure::detail {

/// Counts the blocks of scanned memory, so that a scope can tell whether any existed while it was
/// open. Threads use different shards, so that they seldom share a cache line.
class BlockCensus {
public:
    void count_allocation() { ++own_shard().allocated; }
    void count_release() { ++own_shard().released; }

    /// The number of allocations so far, or none if a block may exist.
    [[nodiscard]] std::optional<std::uint64_t> stamp_if_empty() const {
        // In this order, so that no release counts without its allocation.
        std::uint64_t released = 0;
        for (const Shard& shard : shards_) {
            released += shard.released;
        }
        std::uint64_t allocated = 0;
        for (const Shard& shard : shards_) {
            allocated += shard.allocated;
        }
        return allocated == released ? std::optional{allocated} : std::nullopt;
    }

private:
    struct alignas(cache_line_bytes) Shard {
        std::atomic<std::uint64_t> allocated{0};
        std::atomic<std::uint64_t> released{0};
    };

    /// Each thread has a stack of its own, so its address tells them apart.
    Shard& own_shard() {
        constexpr std::uint64_t spread = 0x9E3779B97F4A7C15;
        return shards_[(address_of(__builtin_frame_address(0)) / mib * spread) >> 60];
    }

    std::array<Shard, 16> shards_;
};

} // namespace tenure::detail
