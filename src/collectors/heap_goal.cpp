#include "collectors/heap_goal.hpp"

#include <algorithm>
#include <cmath>

namespace tenure::detail {
namespace {

constexpr std::size_t least_headroom = 5 * mib;
constexpr double least_headroom_share = 0.25;

/// Below this much live data, headroom follows its square root.
constexpr double small_heap_bytes = 128.0 * mib;

constexpr std::size_t heap_per_nursery_byte = 16;
constexpr std::size_t most_counted_nursery = 4 * mib;

/// Less than this is not worth a review.
constexpr std::size_t least_gain_of_review = 16 * mib;
constexpr unsigned most_review_patience = 8;

/// The size of which `used` leaves `free_percent` free.
std::size_t with_free_share(std::size_t used, unsigned free_percent) {
    return free_percent >= 100 ? SIZE_MAX : used * 100 / (100 - free_percent);
}

} // namespace

HeapGoal::Period& HeapGoal::Period::operator+=(const Period& more) {
    elapsed += more.elapsed;
    collecting += more.collecting;
    allocated_bytes += more.allocated_bytes;
    return *this;
}

double HeapGoal::load_in(const Period& period) const {
    return seconds(period.collecting) * (1.0 + config_.gc_time_ratio) /
           std::max(seconds(period.elapsed), 1e-9);
}

// Twice the headroom about halves the load. The square root goes half of that way, against noise.
void HeapGoal::adapt_to(double load) {
    const double factor = std::clamp(std::sqrt(load), 0.5, 2.0);
    headroom_share_ = std::clamp(headroom_share_ * factor, least_headroom_share, 1.0);
}

// Young collections alone can show that the load is too high, but not that it is low: the cost of
// the next old one is still to come.
void HeapGoal::add(const Period& period) {
    since_old_ += period;
    lately_ += period;
    if (lately_.allocated_bytes >= bytes()) {
        adapt_to(std::max(1.0, load_in(std::exchange(lately_, {}))));
    }
}

void HeapGoal::after_old(const OldCollection& collection) {
    const std::size_t live = collection.live_bytes;
    const bool was_review = wants_review();
    if (!collection.was_requested) {
        since_old_.collecting += was_review ? Duration{} : collection.took;
        adapt_to(load_in(since_old_));
    }
    const bool was_futile = was_review && live >= last_old_.live_bytes / 4 * 3;
    review_patience_ = was_futile ? std::min(2 * review_patience_, most_review_patience) : 1;
    recent_live_bytes_ =
        collection.was_requested ? live : std::clamp(recent_live_bytes_ / 4 * 3, live, 2 * live);
    nursery_bytes_ = collection.was_requested ? 0 : nursery_bytes_;
    last_old_ = collection;
    since_old_ = {};
}

// If the rest of the heap is nearly empty, the dead refer to little, and need no such room.
void HeapGoal::note_survivors(std::size_t in_nursery, std::size_t elsewhere) {
    const std::size_t counted =
        std::min({in_nursery, 4 * minus_or_zero(elsewhere, 3 * mib / 2), most_counted_nursery});
    nursery_bytes_ = std::max(counted, nursery_bytes_ / 16 * 15);
}

// A dead object with a destructor survives one collection, and so does all that it refers to. In a
// tight heap those are promoted, hold more young garbage from there, and pass for live data.
std::size_t HeapGoal::least_bytes() const {
    // The initial size holds until an old collection has really run, and so has taken time.
    const std::size_t by_flags =
        last_old_.took == Duration{} ? config_.initial_heap_bytes : config_.least_goal_bytes;
    return std::max(by_flags, heap_per_nursery_byte * nursery_bytes_);
}

std::size_t HeapGoal::most_headroom() const {
    const auto live = static_cast<double>(recent_live_bytes_);
    const double basis = std::clamp(std::sqrt(live * small_heap_bytes), live, 3 * live);
    const double wanted = 0.3 * std::sqrt(config_.gc_time_ratio) * basis;
    const auto limit = static_cast<double>(config_.max_heap_bytes);
    return std::max({static_cast<std::size_t>(std::min(wanted, limit)), recent_live_bytes_ / 8,
                     least_headroom});
}

std::size_t HeapGoal::with_headroom(std::size_t headroom) const {
    const std::size_t live = last_old_.live_bytes;
    std::size_t size = live + headroom;
    if (config_.max_heap_free_ratio) {
        size = std::min(size, with_free_share(live, *config_.max_heap_free_ratio));
    }
    if (config_.min_heap_free_ratio) {
        size = std::max(size, with_free_share(live, *config_.min_heap_free_ratio));
    }
    const std::size_t room = std::max({size - live, live / 8, least_headroom});
    // A young generation of a chosen size is no part of the old generation's room.
    size = std::max({live + room, last_old_.kept_bytes + room / 2 + config_.new_size.value_or(0),
                     least_bytes()});
    return std::min(size, config_.max_heap_bytes);
}

std::size_t HeapGoal::bytes() const {
    const auto headroom =
        static_cast<std::size_t>(headroom_share_ * static_cast<double>(most_headroom()));
    const std::size_t size = with_headroom(std::max(headroom, least_headroom));
    const std::size_t kept = last_old_.kept_bytes;
    const std::size_t needed =
        kept + std::max(kept / 8, 4 * config_.region_bytes) + config_.new_size.value_or(0);
    return std::min(size, std::max(config_.soft_max_heap_bytes.value_or(size), needed));
}

std::size_t HeapGoal::committed_bytes() const {
    const std::size_t goal = bytes();
    return std::max(config_.min_heap_bytes, goal + std::max(goal / 16, 4 * config_.region_bytes));
}

// A review costs about as much as the last old collection did, so the first stays within
// GCTimeRatio, and later ones well within it.
bool HeapGoal::wants_review() const {
    if (!config_.z_proactive && config_.moves_concurrently()) {
        return false;
    }
    const std::size_t goal = bytes();
    const double due_seconds = seconds(last_old_.took) * config_.gc_time_ratio * review_patience_;
    return goal >= least_bytes() + config_.new_size.value_or(0) + least_gain_of_review &&
           since_old_.allocated_bytes >= std::uint64_t{4} * review_patience_ * goal &&
           seconds(since_old_.elapsed) >= due_seconds;
}

} // namespace tenure::detail
