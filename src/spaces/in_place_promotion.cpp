#include "spaces/in_place_promotion.hpp"

#include "spaces/space.hpp"

namespace tenure::detail {

std::size_t InPlacePromotion::nursery_allowance(const Config& config) {
    if (const char* e = getenv("NUR"))
        return atoi(e) * mib;
    return 4 * mib * std::max(2U, config.parallel_gc_threads);
}

bool InPlacePromotion::is_due(std::size_t region, std::size_t marked_bytes) {
    Region& tally = regions_[region];
    const std::size_t lasting = minus_or_zero(marked_bytes, tally.doomed_bytes.exchange(0));
    // A sparser region is cheap to mark, and would waste too much as an old one.
    const bool worth_it = lasting >= regions_.region_bytes() / 16;
    tally.retraced_bytes = worth_it ? tally.retraced_bytes + lasting : 0;
    if (tally.retraced_bytes <= regions_.region_bytes()) {
        return false;
    }
    tally.retraced_bytes = 0;
    promoted_ = true;
    return true;
}

bool InPlacePromotion::wants_gap_filled(const Space& fixed, std::size_t bytes) {
    if (promoted_ && promoted_.exchange(false) &&
        fixed.hole_bytes() > std::max(2 * regions_.region_bytes(), regions_.usage().old / 4)) {
        filling_ = true;
    }
    if (!filling_) {
        return false;
    }
    constexpr std::size_t small_object_bytes = 256;
    const bool fits = fixed.has_hole_for(bytes);
    if (!fits && bytes <= small_object_bytes) {
        filling_ = false;
    }
    return fits;
}

} // namespace tenure::detail
