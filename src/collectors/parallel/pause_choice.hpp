#pragma once

#include "collectors/estimate.hpp"
#include "os/address.hpp"
#include "os/clock.hpp"

#include <algorithm>

namespace tenure::detail {

/// Decides whether young pauses pay for themselves.
///
/// When much of eden survives, they copy objects that a full pause has to trace all the same. A
/// full pause alone needs no room for copies, and promotes nearly full regions where they are. So
/// the two are compared by their measured cost for each byte that the program allocates.
class PauseChoice {
public:
    struct Sample {
        std::size_t eden_bytes = 0;      ///< allocated since the previous pause
        std::size_t surviving_bytes = 0; ///< of the young generation
        std::size_t promoted_bytes = 0;
        std::size_t used_bytes = 0; ///< afterwards
        std::size_t room_bytes = 0; ///< what eden could have if no young pause were to come
        Duration pause{};
    };

    void after_young(Sample sample) {
        if (counts(sample)) {
            copying_.add(seconds(sample.pause) / number(sample.surviving_bytes));
        }
        // The live size is assumed to be steady, so all growth since the last full pause counts as
        // dead.
        const std::size_t dead = minus_or_zero(sample.used_bytes, last_live_bytes_);
        sample.used_bytes -= dead;
        sample.room_bytes += dead;
        judge(sample);
    }

    void after_full(Sample sample) {
        if (sample.used_bytes >= least_bytes) {
            compacting_.add(seconds(sample.pause) / number(sample.used_bytes));
            last_live_bytes_ = sample.used_bytes;
        }
        // With young pauses, eden would have been half as large, to leave room for copies. Its
        // survivors would have been between half and all of these, so the rate is estimated from
        // 70% of eden.
        sample.eden_bytes = std::max(sample.eden_bytes / 10 * 7, sample.surviving_bytes);
        judge(sample);
    }

    /// It takes two pauses in a row that favour full ones, since most programs begin by building
    /// something that lasts.
    [[nodiscard]] bool prefers_full() const { return verdicts_ >= 2; }

private:
    /// With less work than this, a pause's time says more about its fixed costs.
    static constexpr std::size_t least_bytes = 8 * mib;

    static double number(std::size_t bytes) { return std::max(1.0, static_cast<double>(bytes)); }
    static bool counts(const Sample& sample) { return sample.surviving_bytes >= least_bytes; }

    void judge(const Sample& sample) {
        // A full pause visits each object twice, and plans in between.
        const double per_live_byte =
            compacting_.samples() != 0 ? compacting_.mean() : 2.5 * copying_.mean();
        const double full = per_live_byte * number(sample.used_bytes) / number(sample.room_bytes);
        // What is promoted brings the next full pause nearer.
        const double young = (copying_.mean() * number(sample.surviving_bytes) +
                              full * number(sample.promoted_bytes)) /
                             number(sample.eden_bytes);
        verdicts_ = counts(sample) && copying_.samples() != 0 && full < young ? verdicts_ + 1 : 0;
    }

    Estimate copying_;    ///< seconds for each byte that survives a young pause
    Estimate compacting_; ///< seconds for each byte that survives a full pause
    std::size_t last_live_bytes_ = SIZE_MAX;
    std::size_t verdicts_ = 0;
};

} // namespace tenure::detail
