#pragma once

#include <algorithm>
#include <cstdint>

namespace tenure::report {

/// How often something happened, and what it cost.
struct Occurrences {
    std::uint64_t count = 0;
    double total_ms = 0;
    double longest_ms = 0;

    void add(double millis) { add({1, millis, millis}); }

    void add(const Occurrences& more) {
        count += more.count;
        total_ms += more.total_ms;
        longest_ms = std::max(longest_ms, more.longest_ms);
    }
};

} // namespace tenure::report
