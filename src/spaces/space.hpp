#pragma once

#include "spaces/heap_memory.hpp"
#include "spaces/hole_lists.hpp"

namespace tenure::detail {

/// Hands out memory in regions of one kind. Its free memory is holes, and a new region is one large
/// hole. A thread takes a hole, cuts its buffer (TLAB) off the front, and offers the rest again.
/// Eden thus flows around pinned objects, and a swept space refills its gaps, by the same means.
///
/// It has no lock. A thread that finds the only hole in another's hands takes a new region, so a
/// busy space soon has a hole for each thread that is refilling. Page faults happen with one hole
/// in hand and nothing else.
class Space {
public:
    static constexpr std::size_t min_hole_bytes = detail::min_hole_bytes;

    /// Gaps smaller than `least_hole` are left unused, and those smaller than `thrift_bytes` until
    /// three quarters of the heap are taken.
    Space(HeapMemory& memory, RegionKind kind, std::size_t least_hole = min_hole_bytes,
          std::size_t thrift_bytes = 0)
        : memory_{memory}, kind_{kind}, least_hole_{least_hole}, thrift_bytes_{thrift_bytes} {}

    /// Returns between `least` and `wanted` bytes, not zeroed, or nothing. It takes a new region,
    /// or released pages, only if that leaves `reserve` bytes free.
    Span take(std::size_t least, std::size_t wanted, std::size_t reserve = 0);

    /// If true, take() would find `bytes`. Any thread may ask at any time.
    [[nodiscard]] bool can_take(std::size_t bytes, std::size_t reserve = 0) const;

    /// If true, take() would find `bytes` without a new region.
    [[nodiscard]] bool has_hole_for(std::size_t bytes) const {
        return holes_.surely_has(bytes) || released_holes_.surely_has(bytes);
    }

    /// Takes back the end of something that take() returned, and empties `unused`.
    void give_back(Span& unused);

    /// Offers a filler in one of this space's regions for allocation.
    void add_hole(Span hole);

    /// Offers each filler of a region whose holes were dropped.
    void add_holes_of(std::size_t region);

    /// Drops every hole, because the regions are about to be collected. New ones get `birth`.
    /// No thread is taking from this space, or has a buffer to give back to it.
    void restart(std::uint32_t birth);

    /// The memory in holes that is part of Regions::taken_bytes().
    [[nodiscard]] std::size_t hole_bytes() const { return hole_bytes_; }
    /// How much hole_bytes() has grown since the last release_holes().
    [[nodiscard]] std::size_t new_hole_bytes() const {
        return minus_or_zero(hole_bytes_, hole_bytes_after_release_);
    }
    [[nodiscard]] RegionKind kind() const { return kind_; }
    [[nodiscard]] std::uint32_t birth() const { return birth_; }

    /// Releases the pages inside each hole for which `wanted(pages)` holds. The caller keeps
    /// collections out.
    template <class Wanted>
    void release_holes(Wanted&& wanted) {
        const auto release = [&](Span hole) {
            hole_bytes_ -= committed_in(hole);
            const Span pages = os::pages_inside({hole.start + min_hole_bytes, hole.end});
            if (!pages.empty() && wanted(pages)) {
                memory_.regions.release_pages(pages);
            }
            add_hole(hole);
        };
        ++takes_begun_; // so that a refill which misses these holes tries again
        released_holes_.remove_each(os::page_bytes(), release);
        holes_.remove_each(os::page_bytes(), release);
        ++takes_ended_;
        hole_bytes_after_release_ = hole_bytes_.load();
    }

private:
    [[nodiscard]] std::size_t committed_in(Span hole) const {
        return hole.size() - memory_.regions.released_in(hole);
    }

    Span try_take(std::size_t least, std::size_t wanted, std::size_t reserve);
    Span take_released(std::size_t least, std::size_t wanted, std::size_t reserve);
    Span cut(Span hole, std::size_t bytes, std::size_t counted_bytes);

    HeapMemory& memory_;
    const RegionKind kind_;
    const std::size_t least_hole_;
    const std::size_t thrift_bytes_;
    std::atomic<std::uint32_t> birth_{0};
    std::atomic<std::size_t> hole_bytes_after_release_{0};

    HoleLists holes_{memory_.regions.span()};
    /// The holes with a released page, which must be charged against -Xmx again before use.
    HoleLists released_holes_{memory_.regions.span()};
    std::atomic<std::size_t> hole_bytes_{0};
    std::atomic<std::uint32_t> takes_begun_{0};
    std::atomic<std::uint32_t> takes_ended_{0};
};

} // namespace tenure::detail
