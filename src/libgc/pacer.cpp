#include "libgc/pacer.hpp"

namespace tenure::detail::libgc {

namespace {

double as_double(std::size_t bytes) { return static_cast<double>(bytes); }

} // namespace

std::size_t Pacer::goal(const Wishes& wishes) const {
    const std::size_t headroom =
        std::max(work_bytes_ / std::max<std::size_t>(wishes.divisor, 1), wishes.least_headroom);
    const std::size_t wanted = std::max(live_after_full_ + headroom, wishes.least_goal);
    // Close to the limit, a collection for every few allocations would free nothing.
    const std::size_t least_room = std::max(live_ / 32, 256 * kib);
    return std::max(std::min(wanted, wishes.most_goal), live_ + least_room);
}

std::size_t Pacer::trigger(const Wishes& wishes) const {
    const std::size_t room = goal(wishes) - live_;
    const auto lead = static_cast<std::size_t>(lead_[wants_partial_ ? 1 : 0].padded(1.5));
    return live_ + std::max(minus_or_zero(room, lead), room / 8);
}

bool Pacer::expects_little_work() const { return full_cost_ < std::chrono::milliseconds{1}; }

Duration Pacer::debt_for(std::size_t bytes, std::size_t used, const Wishes& wishes) const {
    const std::size_t end = goal(wishes);
    if (used <= end) {
        return {};
    }
    // Programs take a few nanoseconds for each byte. So at the goal they are slowed a little, and a
    // quarter of the headroom past it they do little but mark.
    const double overrun = as_double(used - end) / as_double((end - live_) / 4);
    const double nanos_per_byte = std::min(0.5 + 16 * overrun * overrun, 1000.0);
    return Duration{static_cast<Duration::rep>(as_double(bytes) * nanos_per_byte)};
}

void Pacer::note(const Outcome& outcome, const Wishes& wishes) {
    const std::size_t allocated = minus_or_zero(outcome.used_at_end, live_);
    const std::size_t growth = minus_or_zero(outcome.live, live_);
    live_ = outcome.live;
    if (outcome.used_at_end > outcome.used_at_start) {
        lead_[outcome.was_partial ? 1 : 0].add(
            as_double(outcome.used_at_end - outcome.used_at_start));
    }
    if (!outcome.was_partial) {
        const std::size_t plain = std::min(outcome.live_without_pointers, live_);
        live_after_full_ = live_;
        work_bytes_ = (live_ - plain) * 5 / 2 + plain / 2 + outcome.root_bytes;
        full_cost_ = outcome.cost;
    }
    partial_count_ = outcome.was_partial ? partial_count_ + 1 : 0;
    // While most of what is allocated survives, only a full marking can raise the goal.
    wants_partial_ = choose_partial(outcome, allocated, wishes) && growth < allocated / 2;
}

// A partial marking is worth it while it frees a byte more cheaply than a full one would.
bool Pacer::choose_partial(const Outcome& outcome, std::size_t allocated, const Wishes& wishes) {
    const std::size_t headroom = goal(wishes) - std::min(live_, live_after_full_);
    const std::size_t room = goal(wishes) - live_;
    if (!outcome.was_partial) {
        fulls_to_wait_ -= fulls_to_wait_ == 0 ? 0 : 1;
        return fulls_to_wait_ == 0 && !expects_little_work() && wishes.most_partial > 0;
    }
    const double cost = seconds(outcome.cost) / as_double(std::max<std::size_t>(allocated, 1));
    const bool was_cheap = cost < seconds(full_cost_) / as_double(headroom);
    if (partial_count_ == 1) {
        failures_ = was_cheap ? 0 : std::min(failures_ + 1, 4U);
        fulls_to_wait_ = was_cheap ? 0 : 1U << failures_;
    }
    return was_cheap && room > headroom / 2 && partial_count_ < wishes.most_partial;
}

} // namespace tenure::detail::libgc
