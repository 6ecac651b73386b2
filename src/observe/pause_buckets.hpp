#pragma once

#include "os/clock.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

namespace tenure::detail {

/// How many pauses have been of each length.
struct PauseBuckets {
    /// The longest pause that each bucket takes. One more bucket takes the rest.
    static constexpr auto bounds = [] {
        using namespace std::chrono_literals;
        return std::to_array<Duration>({25us, 50us, 100us, 250us, 500us, 1ms, 2500us, 5ms, 10ms,
                                        25ms, 50ms, 100ms, 250ms, 500ms, 1s, 2500ms, 5s, 10s});
    }();

    /// The name has the bound in it, so that no reader mistakes another version's buckets for its
    /// own.
    static std::string counter_name(std::size_t bucket) {
        return "tenure.pauses.buckets." +
               (bucket < bounds.size() ? std::to_string(bounds[bucket].count()) : "longer");
    }

    void add(Duration pause) {
        ++counts[static_cast<std::size_t>(std::ranges::lower_bound(bounds, pause) -
                                          bounds.begin())];
        total += pause;
    }

    std::array<std::uint64_t, bounds.size() + 1> counts{}; ///< a pause is in one of them only
    Duration total{};
};

} // namespace tenure::detail
