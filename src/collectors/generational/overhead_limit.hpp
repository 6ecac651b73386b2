#pragma once

#include "os/clock.hpp"

#include <cstddef>

namespace tenure::detail {

/// UseGCOverheadLimit: notices a program that does little but collect a full heap. It reads no
/// clock.
class OverheadLimit {
public:
    struct FullPause {
        Duration pause{};
        Duration mutator_time{}; ///< for which the program ran before it
        std::size_t used_bytes = 0;
        std::size_t max_bytes = 0;
    };

    /// A full pause is futile if it takes over 98% of the time and leaves under 2% free.
    void after_full(const FullPause& full) {
        const bool futile =
            full.pause > 49 * full.mutator_time && full.used_bytes > full.max_bytes / 50 * 49;
        futile_in_a_row_ = futile ? futile_in_a_row_ + 1 : 0;
    }

    /// After a young pause that found room for all its survivors, or an OutOfMemory.
    void reset() { futile_in_a_row_ = 0; }

    [[nodiscard]] bool is_near() const { return futile_in_a_row_ != 0; }
    [[nodiscard]] bool is_exceeded() const { return futile_in_a_row_ >= 5; }

private:
    unsigned futile_in_a_row_ = 0;
};

} // namespace tenure::detail
