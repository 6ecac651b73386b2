#include "spaces/page_ledger.hpp"

namespace tenure::detail {

PageLedger::PageLedger(const RegionMap& map, std::size_t limit_bytes)
    : map_{map}, limit_{limit_bytes}, page_shift_{static_cast<unsigned>(
                                          std::countr_zero(os::page_bytes()))},
      by_region_(map.count()), committed_regions_{map.count(), "the set of committed regions"},
      released_{map.span().size() >> page_shift_, "the set of released pages"} {}

bool PageLedger::try_charge(std::size_t bytes, std::size_t reserve) {
    for (std::size_t seen = charged_; seen + bytes + reserve <= limit_;) {
        if (charged_.compare_exchange_weak(seen, seen + bytes)) {
            return true;
        }
    }
    return false;
}

void PageLedger::commit(std::size_t region) {
    if (is_whole(region)) {
        return;
    }
    committed_ += map_.region_bytes();
    committed_ -= by_region_[region].exchange(static_cast<std::uint32_t>(map_.region_bytes()));
    committed_regions_.set(region, region + 1);
}

// A taken region always keeps its first page, so this cannot hit one that has released pages.
void PageLedger::commit_if_empty(std::size_t region) {
    std::uint32_t empty = 0;
    if (by_region_[region] != empty) {
        return;
    }
    const auto whole = static_cast<std::uint32_t>(map_.region_bytes());
    committed_ += whole;
    if (!by_region_[region].compare_exchange_strong(empty, whole)) {
        committed_ -= whole;
        return;
    }
    committed_regions_.set(region, region + 1);
}

// The bit is cleared first, so that a racing commit_if_empty() leaves it set.
void PageLedger::uncommit(std::size_t region) {
    committed_regions_.clear(region, region + 1);
    committed_ -= by_region_[region].exchange(0);
}

std::size_t PageLedger::forget_released(std::size_t region) {
    if (!is_whole(region)) {
        released_.clear(first_page(map_[region].span), end_page(map_[region].span));
    }
    return committed_in(region);
}

std::size_t PageLedger::released_in(Span span) const {
    if (is_whole(map_.index_of(span.start))) {
        return 0;
    }
    return released_.count(first_page(span), end_page(span)) << page_shift_;
}

std::size_t PageLedger::release(Span span) {
    const std::size_t bytes = released_.set(first_page(span), end_page(span)) << page_shift_;
    by_region_[map_.index_of(span.start)] -= static_cast<std::uint32_t>(bytes);
    committed_ -= bytes;
    return bytes;
}

std::size_t PageLedger::recommit(Span span) {
    const std::size_t bytes = released_.clear(first_page(span), end_page(span)) << page_shift_;
    committed_ += bytes;
    by_region_[map_.index_of(span.start)] += static_cast<std::uint32_t>(bytes);
    return bytes;
}

} // namespace tenure::detail
