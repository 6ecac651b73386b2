#include "collectors/cms/cms_policy.hpp"

namespace tenure::detail {

std::size_t cms_threshold(const Config& config, const OldForecast& forecast, const OldRoom& room) {
    const unsigned min_free = config.min_heap_free_ratio.value_or(
        std::min(40U, config.max_heap_free_ratio.value_or(100)));
    const unsigned percent = config.cms_initiating_occupancy_fraction.value_or(
        100 - min_free + config.cms_trigger_ratio * min_free / 100);
    const std::size_t by_occupancy = room.old_capacity / 100 * percent;
    if (config.use_cms_initiating_occupancy_only) {
        return by_occupancy;
    }
    // The first cycle comes early, to measure how long one takes.
    const std::size_t by_time =
        forecast.is_trained()
            ? forecast.latest_start(minus_or_zero(room.heap_goal, room.young_bytes), room.settled)
            : room.old_capacity * config.cms_bootstrap_occupancy / 100;
    return std::min(by_occupancy, by_time);
}

bool is_remark_due(const Config& config, const PrecleanReading& reading) {
    using namespace std::chrono_literals;
    const bool midway = reading.eden_share >= 0.45 && reading.eden_share <= 0.7;
    // Waiting for the midpoint is pointless if the program is not allocating, or if eden is so
    // small that a young pause is always near.
    const bool pointless = reading.since_allocation >= 20ms || reading.young_pauses >= 2;
    return midway || pointless || reading.old_is_nearly_full || reading.is_urgent ||
           reading.elapsed >= config.cms_max_abortable_preclean_millis * 1ms;
}

} // namespace tenure::detail
