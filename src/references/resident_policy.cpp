#include "references/resident_policy.hpp"

#include <algorithm>

namespace tenure::detail {

ResidentPolicy::ResidentPolicy(const Reading& first)
    : round_start_{first}, high_{first.native_bytes}, low_{first.native_bytes} {}

std::int64_t ResidentPolicy::allowance(const Reading& reading) const {
    return std::max({least_allowance, low_ / 2, static_cast<std::int64_t>(reading.old_bytes / 2)});
}

bool ResidentPolicy::is_due(const Reading& reading) {
    if (reading.old_collections != round_start_.old_collections) {
        round_start_ = reading;
    }
    low_ = std::min(low_, reading.native_bytes);
    const auto old_bytes = static_cast<std::int64_t>(reading.old_bytes);
    const std::int64_t slack = std::clamp(slack_, old_bytes / 16, allowance(reading));

    grew_ = reading.native_bytes > std::min(high_ + slack, low_ + allowance(reading));
    if (grew_ && rounds_left_ != 0) {
        // The round was cut short, so it does not tell how many owners fit. The next one will.
        distrust_holds();
    } else if (grew_) {
        begin_hold(reading);
    } else if (reading.owners < owner_limit() || !continues_hold(reading, slack)) {
        return false;
    }
    round_start_ = reading;
    return true;
}

void ResidentPolicy::settled(const Reading& reading, bool found_dead) {
    round_start_.old_collections = reading.old_collections;
    round_start_.time = reading.time;
    round_start_.native_bytes = std::max(round_start_.native_bytes, reading.native_bytes);
    if (grew_) {
        high_ = round_start_.native_bytes;
        low_ = reading.native_bytes;
    }
    if (!found_dead) {
        distrust_holds();
    }
}

void ResidentPolicy::begin_hold(const Reading& reading) {
    if (probing_) {
        hold_rounds_ *= 2;
    } else {
        distrust_holds();
    }
    probing_ = false;
    rounds_left_ = hold_rounds_;
    owners_per_round_ = std::max<std::uint64_t>(1, (reading.owners - round_start_.owners) / 2);
    shortest_round_ = Duration::max();
}

bool ResidentPolicy::continues_hold(const Reading& reading, std::int64_t slack) {
    // Steady real growth would have taken half of the slack by now.
    if (reading.native_bytes > std::max(high_, round_start_.native_bytes) + slack / 4) {
        distrust_holds();
        return false;
    }
    // Owners that suddenly come much faster must be smaller ones. Probe, or the rest of a long hold
    // would be spent on one collection after another.
    const Duration round = reading.time - round_start_.time;
    if (hold_rounds_ - rounds_left_ >= shortest_hold && round < shortest_round_ / 8) {
        begin_probe();
        return false;
    }
    shortest_round_ = std::min(shortest_round_, round);
    if (--rounds_left_ == 0) {
        begin_probe();
    }
    return true;
}

void ResidentPolicy::begin_probe() {
    rounds_left_ = 0;
    probing_ = true;
    slack_ = probing_slack;
}

void ResidentPolicy::distrust_holds() {
    rounds_left_ = 0;
    probing_ = false;
    hold_rounds_ = shortest_hold;
    slack_ = std::min(8 * slack_, widest_slack);
}

} // namespace tenure::detail
