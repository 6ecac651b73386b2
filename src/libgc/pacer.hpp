#pragma once

#include "collectors/estimate.hpp"
#include "libgc/marker.hpp"
#include "os/clock.hpp"

namespace tenure::detail::libgc {

/// Decides when a marking starts, whether it is partial, and how much the program must help. It
/// reads no clock and takes no lock.
///
/// After a full marking it sets a *goal*: the bytes in use at which later markings should end.
class Pacer {
public:
    /// What the program and the flags ask for. They may change at any time.
    struct Wishes {
        std::size_t least_goal = 0;
        std::size_t most_goal = 0;
        std::size_t least_headroom = 0;
        std::size_t divisor = 3;
        int most_partial = 0; ///< in a row
    };

    struct Outcome {
        bool was_partial = false;
        std::size_t used_at_start = 0;
        std::size_t used_at_end = 0; ///< before the dead are counted off
        std::size_t live = 0;
        std::size_t live_without_pointers = 0; ///< known after a full marking
        std::size_t root_bytes = 0;
        Duration cost{}; ///< of all threads
    };

    void note(const Outcome& outcome, const Wishes& wishes);

    [[nodiscard]] std::size_t goal(const Wishes& wishes) const;
    /// The bytes in use at which a marking should start.
    [[nodiscard]] std::size_t trigger(const Wishes& wishes) const;
    [[nodiscard]] bool wants_partial() const { return wants_partial_; }
    /// Whether a full marking may well fit in one short pause.
    [[nodiscard]] bool expects_little_work() const;
    [[nodiscard]] std::size_t live_bytes() const { return live_; }

    /// How long a thread should mark for allocating `bytes`.
    [[nodiscard]] Duration debt_for(std::size_t bytes, std::size_t used,
                                    const Wishes& wishes) const;

private:
    [[nodiscard]] bool choose_partial(const Outcome& outcome, std::size_t allocated,
                                      const Wishes& wishes);

    std::size_t live_ = 0;
    std::size_t live_after_full_ = 0;
    std::size_t work_bytes_ = 0; ///< what the last full marking cost, as bytes to read
    Duration full_cost_{};

    /// What the program allocates while a marking runs: in bytes for a full one, and for a partial
    /// one as a share of all that it has to look at.
    Estimate full_lead_{0, 0.5};
    Estimate partial_lead_{0.4, 0.3};

    bool wants_partial_ = false;
    int partial_count_ = 0; ///< since the last full marking
    unsigned failures_ = 0; ///< the partial markings in a row that were not worth their cost
    unsigned fulls_to_wait_ = 0;
};

} // namespace tenure::detail::libgc
