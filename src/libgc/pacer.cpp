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
    // After a full marking the program fills the gaps among old objects, whose pages the next
    // partial one must then read again.
    const double share = std::max(partial_lead_.padded(1.5), partial_count_ == 0 ? 0.4 : 0);
    const auto lead =
        static_cast<std::size_t>(wants_partial_ ? share * as_double(room) : full_lead_.padded(1.5));
    return live_ + std::max(minus_or_zero(room, lead), room / 8);
}

bool Pacer::expects_little_work() const { return full_cost_ < std::chrono::milliseconds{1}; }

Duration Pacer::debt_for(std::size_t bytes, std::size_t used, const Wishes& wishes) const {
    // A marking that ends a little late costs less than the delays that would prevent that.
    const std::size_t headroom = goal(wishes) - std::min(live_, live_after_full_);
    const std::size_t late = goal(wishes) + headroom / 8;
    if (used <= late) {
        return {};
    }
    // Programs take a few nanoseconds for each byte. So at first they are slowed a little, and a
    // sixth of the headroom later they do little but mark.
    const double overrun = as_double(used - late) / as_double(headroom / 6);
    const double nanos_per_byte = std::min(0.5 + 16 * overrun * overrun, 1000.0);
    return Duration{static_cast<Duration::rep>(as_double(bytes) * nanos_per_byte)};
}

void Pacer::note(const Outcome& outcome, const Wishes& wishes) {
    const std::size_t allocated = minus_or_zero(outcome.used_at_end, live_);
    const std::size_t growth = minus_or_zero(outcome.live, live_);
    live_ = outcome.live;
    if (const std::size_t lead = minus_or_zero(outcome.used_at_end, outcome.used_at_start)) {
        outcome.was_partial
            ? partial_lead_.add(as_double(lead) / as_double(std::max(allocated, lead)))
            : full_lead_.add(as_double(lead));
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
    return was_cheap && room > headroom / 2 && as_double(room) > full_lead_.mean() &&
           partial_count_ < wishes.most_partial;
}

} // namespace tenure::detail::libgc
