#pragma once

#include "report/event.hpp"

#include <cstdint>

namespace tenure::report {

/// Finds the longest series of full pauses that each freed under a tenth of what was in use.
class FutileCollections {
public:
    struct Series {
        std::uint64_t count = 0;
        double seconds = 0;
        double freed_bytes = 0;
        double left_bytes = 0; ///< by the last
        bool heap_full = false;
    };

    void add(const Event& pause, double time);
    void start_run() { current_ = {}; }

    const Series& longest() const { return longest_; }

private:
    Series current_;
    Series longest_;
    double last_end_ = 0;
    double last_capacity_ = 0;
};

} // namespace tenure::report
