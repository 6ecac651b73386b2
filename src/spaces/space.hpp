#pragma once

#include "spaces/heap_memory.hpp"

namespace tenure::detail {

// A hole's link lies where a dead object's first field did, so the sanitizer forbids it to others.

__attribute__((no_sanitize("address"))) inline Address next_hole(Address hole) {
    return *reinterpret_cast<const Address*>(hole + word_bytes);
}

__attribute__((no_sanitize("address"))) inline void set_next_hole(Address hole, Address next) {
    *reinterpret_cast<Address*>(hole + word_bytes) = next;
}

/// Hands out memory in regions of one kind. Its free memory is holes, kept in lists by size class
/// and linked through the fillers themselves; a new region is one large hole. Threads take a hole,
/// or part of one, and allocate from it by bumping a pointer.
///
/// Eden thus flows around pinned objects, and a swept space refills its gaps, by the same means.
class Space {
public:
    /// A header and a link; also the smallest object.
    static constexpr std::size_t min_hole_bytes = 2 * word_bytes;

    /// Gaps smaller than `least_hole` are left unused, and those smaller than `thrift_bytes` until
    /// three quarters of the heap are taken.
    Space(HeapMemory& memory, RegionKind kind, std::size_t least_hole = min_hole_bytes,
          std::size_t thrift_bytes = 0)
        : memory_{memory}, kind_{kind}, least_hole_{least_hole}, thrift_bytes_{thrift_bytes} {}

    /// Returns between `least` and `wanted` bytes, not zeroed, or nothing. It takes a new region
    /// only if that leaves `reserve` bytes free.
    Span take(std::size_t least, std::size_t wanted, std::size_t reserve = 0);

    /// Takes back the end of something that take() returned, and empties `unused`.
    void give_back(Span& unused);

    /// Offers a filler in one of this space's regions for allocation.
    void add_hole(Span hole);

    /// Offers each filler of a region whose holes were dropped.
    void add_holes_of(std::size_t region);

    /// Drops every hole, because the regions are about to be collected. New ones get `birth`.
    void restart(std::uint32_t birth);

    [[nodiscard]] bool has_hole(std::size_t bytes);
    [[nodiscard]] std::size_t hole_bytes() const { return hole_bytes_; }
    [[nodiscard]] RegionKind kind() const { return kind_; }

    /// Gives the system the pages inside large holes.
    void release_holes();

private:
    static constexpr unsigned class_count = 64;

    struct Found {
        Address hole = 0;
        Address previous = 0; ///< in its list, or 0 if it is the first
    };

    // The caller of these holds the lock.
    void link(Span hole);
    Span unlink(Found found);
    [[nodiscard]] Found find_hole(std::size_t least, std::size_t wanted) const;

    HeapMemory& memory_;
    const RegionKind kind_;
    const std::size_t least_hole_;
    const std::size_t thrift_bytes_;
    std::mutex lock_;
    std::uint32_t birth_ = 0;
    std::uint64_t occupied_classes_ = 0;
    std::array<Address, class_count> lists_{};
    std::atomic<std::size_t> hole_bytes_{0};
};

} // namespace tenure::detail
