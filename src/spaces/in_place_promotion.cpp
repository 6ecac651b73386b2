#include "spaces/in_place_promotion.hpp"

#include "spaces/space.hpp"

namespace tenure::detail {

// Even its dead objects lengthen a pause, so under a pause goal the nursery stays small.
InPlacePromotion::InPlacePromotion(Regions& regions, const Config& config)
    : regions_{regions}, least_allowance_{4 * mib * std::max(2U, config.parallel_gc_threads)},
      most_allowance_{least_allowance_ * (config.max_gc_pause_millis ? 1 : 8)} {}

void InPlacePromotion::resize_nursery() {
    const std::size_t wanted = std::max(8 * lasting_bytes_.exchange(0), allowance_ / 4 * 3);
    allowance_ = std::clamp(wanted, least_allowance_, most_allowance_);
}

bool InPlacePromotion::is_due(std::size_t region, std::size_t marked_bytes) {
    Region& tally = regions_[region];
    const std::size_t lasting =
        minus_or_zero(std::min(marked_bytes, std::exchange(tally.strong_bytes, SIZE_MAX)),
                      tally.doomed_bytes.exchange(0));
    lasting_bytes_ += lasting;
    // A sparser region is cheap to mark, and would waste too much as an old one.
    const bool worth_it = lasting >= regions_.region_bytes() / 16;
    tally.retraced_bytes = worth_it ? tally.retraced_bytes + lasting : 0;
    if (lasting == 0 || tally.lasting_since == 0) {
        tally.lasting_since = lasting == 0 ? 0 : next_old_cycle_.load();
    }
    const bool has_met_old_cycle = lasting != 0 && tally.lasting_since < next_old_cycle_;
    if (tally.retraced_bytes <= regions_.region_bytes() && !has_met_old_cycle) {
        return false;
    }
    promoted_ = true;
    return true;
}

void InPlacePromotion::count_gaps() {
    std::size_t old_bytes = 0;
    std::size_t gaps = 0;
    for (std::size_t index = 0; index < regions_.high_water(); ++index) {
        if (is_old(regions_.kind(index))) {
            const std::size_t used = regions_[index].used;
            old_bytes += used;
            gaps +=
                regions_[index].has_captured ? minus_or_zero(regions_.taken_in(index), used) : 0;
        }
    }
    const std::size_t limit =
        std::min(regions_.max_bytes() / 16, std::max(16 * mib, old_bytes / 4));
    gap_budget_ = static_cast<std::int64_t>(minus_or_zero(limit, gaps));
}

bool InPlacePromotion::affords_gaps(std::size_t live_bytes) {
    const std::size_t gaps = regions_.region_bytes() - live_bytes;
    return gaps <= regions_.region_bytes() / 8 ||
           (gap_budget_ -= static_cast<std::int64_t>(gaps)) >= 0;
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
