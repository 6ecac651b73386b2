#pragma once

#include "os/clock.hpp"

#include <utility>

namespace tenure::detail {

class Stopwatch {
public:
    /// The time since the previous call, or since it was made.
    Duration lap() {
        const Instant now = Clock::now();
        return now - std::exchange(last_, now);
    }

private:
    Instant last_ = Clock::now();
};

} // namespace tenure::detail
