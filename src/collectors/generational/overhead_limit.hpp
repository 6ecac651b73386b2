#pragma once

#include "config/config.hpp"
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

    explicit OverheadLimit(const Config& config)
        : time_percent_{config.gc_time_limit}, free_percent_{config.gc_heap_free_limit} {}

    /// A full pause is futile if it takes over GCTimeLimit percent of the time, and leaves under
    /// GCHeapFreeLimit percent free.
    void after_full(const FullPause& full) {
        const bool futile =
            full.pause * (100 - time_percent_) > full.mutator_time * time_percent_ &&
            full.used_bytes * 100 > full.max_bytes * (100 - free_percent_);
        futile_in_a_row_ = futile ? futile_in_a_row_ + 1 : 0;
    }

    /// After a young pause that found room for all its survivors, or an OutOfMemory.
    void reset() { futile_in_a_row_ = 0; }

    [[nodiscard]] bool is_near() const { return futile_in_a_row_ != 0; }
    [[nodiscard]] bool is_exceeded() const { return futile_in_a_row_ >= 5; }

private:
    const unsigned time_percent_;
    const unsigned free_percent_;
    unsigned futile_in_a_row_ = 0;
};

} // namespace tenure::detail
