#include "collectors/generational/generation_sizes.hpp"

#include <climits>

namespace tenure::detail {
namespace {

constexpr unsigned default_new_ratio = 2;
constexpr unsigned default_survivor_ratio = 8;

/// Adaptive sizing aims for a share of time in young collections between these.
constexpr double high_time_share = 0.02;
constexpr double low_time_share = 0.005;

std::size_t scaled(std::size_t bytes, double factor) {
    return static_cast<std::size_t>(static_cast<double>(bytes) * factor);
}

} // namespace

GenerationSizes::GenerationSizes(const Config& config, const Policy& policy)
    : config_{config}, policy_{policy}, young_is_free_{policy.adaptive && !config.new_ratio &&
                                                       !config.max_new_size},
      tenuring_threshold_{std::min(config.max_tenuring_threshold,
                                   config.initial_tenuring_threshold.value_or(UINT_MAX))} {
    after_old({.was_requested = true});
}

std::size_t GenerationSizes::young_within_flags(std::size_t bytes) const {
    std::size_t largest = goal_.bytes();
    if (!young_is_free_) {
        largest =
            std::min(largest, config_.max_new_size.value_or(
                                  largest / (config_.new_ratio.value_or(default_new_ratio) + 1)));
    }
    const auto share = [&](unsigned percent) { return goal_.bytes() * percent / 100; };
    // Like NewSize, a least share leaves the old generation a region.
    bytes = std::max(bytes, std::min(share(policy_.least_young_percent),
                                     config_.max_heap_bytes - config_.region_bytes));
    return std::max(
        {std::min({bytes, largest, share(policy_.most_young_percent), policy_.max_young_bytes}),
         config_.new_size.value_or(0), config_.region_bytes});
}

void GenerationSizes::split_young(std::size_t young_bytes) {
    // SurvivorRatio compares eden with one survivor space; InitialSurvivorRatio, the whole.
    unsigned parts = config_.survivor_ratio.value_or(default_survivor_ratio) + 2;
    if (policy_.uses_initial_survivor_ratio && !config_.survivor_ratio) {
        parts = config_.initial_survivor_ratio;
    }
    const std::size_t young = young_within_flags(young_bytes);
    survivor_ = young / parts;
    eden_ = young - 2 * survivor_;
}

void GenerationSizes::limit(const Limits& limits) {
    const std::size_t least = young_within_flags(0);
    if (young_bytes() > least) {
        survivor_ = std::min(survivor_, limits.survivor_bytes);
        eden_ = std::max(
            {std::min(eden_, limits.eden_bytes), minus_or_zero(least, 2 * survivor_), least / 2});
    }
}

void GenerationSizes::after_old(const HeapGoal::OldCollection& collection) {
    goal_.after_old(collection);
    if (collection.was_requested) {
        split_young(goal_.bytes() / (config_.new_ratio.value_or(default_new_ratio) + 1));
    }
    fit_to_goal();
}

void GenerationSizes::fit_to_goal() {
    const std::size_t heap = goal_.bytes();
    const std::size_t live = goal_.last_old().live_bytes;
    if (!policy_.adaptive) {
        split_young(heap / (config_.new_ratio.value_or(default_new_ratio) + 1));
        if (heap > config_.initial_heap_bytes && !config_.survivor_ratio && !config_.max_new_size) {
            survivor_ = std::max(survivor_, std::min(goal_.room_for_the_dying(), heap / 5));
        }
    } else if (young_bytes() != young_within_flags(young_bytes())) {
        split_young(young_bytes());
    }
    // An old generation that has outgrown its share takes room from the young one, but not all of
    // it.
    const std::size_t young = young_is_free_ ? 0 : young_bytes();
    const std::size_t growth = policy_.adaptive ? std::max(live, eden_) : live / 3 * 2;
    const std::size_t wanted = std::max(minus_or_zero(heap, young), live + growth) +
                               minus_or_zero(goal_.last_old().kept_bytes, live);
    const std::size_t room = minus_or_zero(heap, goal_.last_old().kept_bytes);
    const std::size_t for_young = young_is_free_ ? scaled(room, 0.3) : std::min(young, room / 2);
    old_limit_ = std::min(wanted, heap - for_young);
}

void GenerationSizes::after_young(const YoungSample& sample) {
    const std::size_t goal_before = goal_.bytes();
    goal_.add({sample.mutator_time + sample.pause, sample.pause, sample.eden_bytes});
    goal_.note_survivors(sample.left.nursery, sample.left.total() - sample.left.nursery);
    if (goal_.bytes() != goal_before) {
        fit_to_goal();
    }
    if (sample.eden_bytes >= eden_ / 8) {
        survival_.add(static_cast<double>(sample.result.bytes_by_age[0]) /
                      static_cast<double>(sample.eden_bytes));
        if (policy_.adaptive) {
            adapt_young(sample);
        }
    }
    choose_threshold(sample);
}

void GenerationSizes::adapt_young(const YoungSample& sample) {
    pause_seconds_.add(seconds(sample.pause));
    time_share_.add(seconds(sample.pause) / seconds(sample.pause + sample.mutator_time));
    double factor = 1;
    if (time_share_.mean() > high_time_share) {
        factor = time_share_.mean() > 4 * high_time_share ? 2 : 1.25;
    } else if (time_share_.mean() < low_time_share &&
               eden_ > std::max(config_.initial_heap_bytes, goal_.bytes() / 2) / 4) {
        factor = 0.95;
    }
    if (policy_.pause_goal_millis) {
        const double goal = *policy_.pause_goal_millis / 1000.0;
        factor = std::min(factor, std::max(0.5, goal / pause_seconds_.padded(1)));
    }
    // Eden grows from what the program really allocated, which free memory may have capped.
    const std::size_t eden =
        scaled(factor > 1 ? std::min(eden_, sample.eden_bytes) : eden_, factor);
    const std::size_t survivors = sample.result.bytes_by_age[0] + sample.result.survivor_bytes;
    const std::size_t wanted = std::clamp(survivors + survivors / 2, eden / 16, eden);
    const std::size_t young =
        young_within_flags(std::max(eden, factor > 1 ? eden_ : 0) + 2 * wanted);
    survivor_ = std::min(wanted, young / 3);
    eden_ = young - 2 * survivor_;
}

// Objects are promoted from the age at which the survivors fill TargetSurvivorRatio of their space,
// or at which so few of them die that copying them again would be wasted. If much of eden survives,
// the program is taken to be building long-lived data.
void GenerationSizes::choose_threshold(const YoungSample& sample) {
    const EvacuationResult& result = sample.result;
    const bool building = result.bytes_by_age[0] > std::max(sample.eden_bytes / 3, 8 * mib);
    const unsigned previous = std::exchange(tenuring_threshold_, config_.max_tenuring_threshold);
    std::size_t total = 0;
    for (unsigned age = 1; age < tenuring_threshold_ && age <= previous; ++age) {
        total += result.bytes_by_age[age - 1];
        const bool lasting =
            building || (survivors_by_age_[age - 1] > eden_ / 64 &&
                         result.bytes_by_age[age] > scaled(survivors_by_age_[age - 1], 0.5));
        if (total > config_.desired_survivor_bytes(survivor_) ||
            (lasting && policy_.promotes_lasting)) {
            tenuring_threshold_ = age;
        }
    }
    survivors_by_age_ = result.bytes_by_age;
}

double GenerationSizes::survival_rate() const { return std::min(1.0, survival_.padded() + 0.05); }

// At -Xmx, the free memory itself ends eden. Below it, eden keeps a least size when the old
// generation is past its share, as it may be while a cycle runs.
std::size_t GenerationSizes::room_for_eden(std::size_t occupied_bytes, double survival_rate) const {
    const std::size_t heap = goal_.bytes();
    if (heap == config_.max_heap_bytes) {
        return SIZE_MAX;
    }
    return std::max(
        {scaled(minus_or_zero(heap, occupied_bytes), 1 / (1 + survival_rate)), heap / 8,
         policy_.least_young_percent != 0 ? young_within_flags(0) : config_.new_size.value_or(0)});
}

} // namespace tenure::detail
