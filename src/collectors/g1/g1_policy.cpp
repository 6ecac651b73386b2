#include "collectors/g1/g1_policy.hpp"

namespace tenure::detail {

GenerationSizes::Policy g1_sizing(const Config& config) {
    return {.adaptive = true,
            .promotes_lasting = true,
            .least_young_percent = config.g1_new_size_percent.value_or(0),
            .most_young_percent = config.g1_max_new_size_percent.value_or(100)};
}

std::size_t g1_threshold(const Config& config, const OldForecast& forecast, const OldRoom& room) {
    constexpr unsigned first_percent = 45;
    const std::optional<unsigned> percent = config.initiating_heap_occupancy_percent;
    if (config.has_fixed_ihop() || !forecast.is_trained()) {
        return room.heap_capacity / 100 * percent.value_or(first_percent);
    }
    const std::size_t heap = room.heap_goal;
    const std::size_t kept_free =
        heap / 100 * config.g1_reserve_percent + std::min(room.young_bytes, heap / 8);
    const std::size_t in_time = forecast.latest_start(heap - kept_free, room.settled);
    // A heap that may still grow collects before it does.
    return std::min(in_time, std::max(room.old_capacity, room.settled + room.settled / 8));
}

bool MixedCandidates::is_sparse(std::size_t live_bytes) const {
    return live_bytes < config_.region_bytes / 100 * config_.g1_mixed_gc_live_threshold_percent;
}

void MixedCandidates::rank(std::size_t heap_bytes, const Callback<void(std::size_t)>& dropped) {
    std::sort(waiting_.begin(), waiting_.end(), [&](const Candidate& a, const Candidate& b) {
        return static_cast<double>(garbage_in(a)) * b.cost <
               static_cast<double>(garbage_in(b)) * a.cost;
    });
    const std::size_t tolerated = heap_bytes / 100 * config_.g1_heap_waste_percent;
    std::size_t waste = 0;
    waiting_.erase_if([&](const Candidate& candidate) {
        waste += garbage_in(candidate);
        if (waste < tolerated) {
            dropped(candidate.region);
        }
        return waste < tolerated;
    });
    constexpr unsigned default_pauses = 8;
    const unsigned pauses = config_.g1_mixed_gc_count_target.value_or(default_pauses);
    quota_ = (waiting_.size() + pauses - 1) / pauses;
}

double MixedCandidates::take(Budget budget, MappedVector<std::size_t>& chosen) {
    const bool quota_binds = budget.urgent || config_.g1_mixed_gc_count_target;
    const std::size_t least = quota_binds ? quota_ : 1;
    const std::size_t cap = config_.max_heap_bytes / config_.region_bytes *
                            config_.g1_old_cset_region_threshold_percent / 100;
    const std::size_t most =
        config_.g1_mixed_gc_count_target && !budget.urgent ? quota_ : std::max(quota_, cap);
    double cost = 0;
    while (!waiting_.empty() && chosen.size() < most) {
        const Candidate next = waiting_[waiting_.size() - 1];
        if (next.live_bytes > budget.live_bytes ||
            (cost + next.cost > budget.seconds && chosen.size() >= least)) {
            break;
        }
        budget.live_bytes -= next.live_bytes;
        cost += next.cost;
        chosen.push_back(waiting_.pop_back().region);
    }
    return cost;
}

} // namespace tenure::detail
