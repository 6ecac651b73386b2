#pragma once

#include "collectors/estimate.hpp"
#include "os/address.hpp"
#include "os/clock.hpp"

#include <algorithm>

namespace tenure::detail {

/// Predicts how much the old generation grows while a concurrent cycle runs. It reads no clock.
class OldForecast {
public:
    explicit OldForecast(Instant now) : last_{now} {}

    /// At each young collection: `bytes` were promoted or born old since the previous one.
    void grew(Instant now, std::size_t bytes) {
        const double elapsed = std::max(seconds(now - std::exchange(last_, now)), 1e-6);
        bytes_.add(static_cast<double>(bytes));
        intervals_.add(elapsed);
    }

    void cycle_took(Duration duration) { cycle_seconds_.add(seconds(duration)); }

    /// A cycle that a full pause ended would have taken longer than `duration`, so it counts
    /// double. One that had hardly begun says nothing.
    void cycle_was_cut_short(Duration duration) {
        if (is_trained() && 2 * seconds(duration) > cycle_seconds_.mean()) {
            cycle_took(2 * duration);
        }
    }

    [[nodiscard]] bool is_trained() const {
        return cycle_seconds_.samples() != 0 && bytes_.samples() != 0;
    }

    /// The occupancy from which filling `capacity` takes about as long as a cycle, with a margin.
    ///
    /// However bad the outlook, it leaves a little room above `settled`, the least occupancy since
    /// the last cycle: cycles that follow each other at once would find nothing.
    [[nodiscard]] std::size_t latest_start(std::size_t capacity, std::size_t settled) const {
        constexpr double margin = 1.5;
        const double pauses = 1 + margin * cycle_seconds_.padded(1) / intervals_.mean();
        const double growth = std::min(pauses * bytes_.padded(1), static_cast<double>(capacity));
        return std::max(capacity - static_cast<std::size_t>(growth),
                        settled + minus_or_zero(capacity, settled) / 16);
    }

private:
    Instant last_;
    Estimate bytes_;
    Estimate intervals_{1};
    Estimate cycle_seconds_{0, 0.5};
};

/// What an OldBudget::Threshold needs to know of the heap.
struct OldRoom {
    std::size_t heap_goal = 0;     ///< the size that the heap should stay within
    std::size_t heap_capacity = 0; ///< the size that the heap has grown to
    std::size_t old_capacity = 0;  ///< the old generation's share of that
    std::size_t young_bytes = 0;
    std::size_t settled = 0;
};

} // namespace tenure::detail
