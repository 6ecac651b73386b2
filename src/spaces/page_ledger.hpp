#pragma once

#include "spaces/atomic_bits.hpp"
#include "spaces/region_map.hpp"

namespace tenure::detail {

/// Counts the heap's memory by the page. It makes no system call and takes no lock.
///
/// A page is *committed* if it may be resident. A region is committed whole when it is taken. Pages
/// of it that hold no object may then be *released*, and must be committed again before any write.
/// The committed pages of taken regions are *charged* against -Xmx. Those of free regions are
/// *spare*: they cost no page fault to use, and are given up when the heap would pass -Xmx.
class PageLedger {
public:
    PageLedger(const RegionMap& map, std::size_t limit_bytes);

    [[nodiscard]] std::size_t limit_bytes() const { return limit_; }
    [[nodiscard]] std::size_t charged_bytes() const { return charged_; }
    [[nodiscard]] std::size_t committed_bytes() const { return committed_; }
    [[nodiscard]] std::size_t committed_in(std::size_t region) const { return by_region_[region]; }
    [[nodiscard]] bool is_whole(std::size_t region) const {
        return committed_in(region) == map_.region_bytes();
    }

    /// The regions that have a committed page.
    [[nodiscard]] const AtomicBits& committed_regions() const { return committed_regions_; }

    /// Fails unless `reserve` bytes stay below the limit.
    [[nodiscard]] bool try_charge(std::size_t bytes, std::size_t reserve);
    void charge(std::size_t bytes) { charged_ += bytes; }
    void refund(std::size_t bytes) { charged_ -= bytes; }

    // Whole regions. The caller has claimed the region, except for commit_if_empty().

    void commit(std::size_t region);
    void commit_if_empty(std::size_t region);
    void uncommit(std::size_t region);

    /// For a region that is being freed. Returns the bytes that are charged for it.
    std::size_t forget_released(std::size_t region);

    // The pages that overlap `span`, which lies in one taken region. These do not change the
    // charge. The last two return the bytes that they changed.

    [[nodiscard]] std::size_t released_in(Span span) const;
    std::size_t release(Span span);
    std::size_t recommit(Span span);

private:
    [[nodiscard]] std::size_t first_page(Span span) const {
        return (span.start - map_.span().start) >> page_shift_;
    }
    [[nodiscard]] std::size_t end_page(Span span) const {
        return ((span.end - 1 - map_.span().start) >> page_shift_) + 1;
    }

    const RegionMap& map_;
    const std::size_t limit_;
    const unsigned page_shift_;
    std::vector<std::atomic<std::uint32_t>> by_region_; ///< committed bytes
    AtomicBits committed_regions_;
    AtomicBits released_; ///< by page, and clear in free regions
    std::atomic<std::size_t> charged_{0};
    /// Raised before a region's own count and lowered after it, so that it never wraps.
    std::atomic<std::size_t> committed_{0};
};

} // namespace tenure::detail
