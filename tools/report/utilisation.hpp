#pragma once

#include "report/page.hpp"

#include <array>
#include <deque>
#include <vector>

namespace tenure::report {

/// Minimum mutator utilisation: for each length of window, the least share of any such window
/// that the program had. The worst window always ends where some stop does.
class Utilisation {
public:
    /// Stops come in the order of their ends, and may overlap.
    void add_stop(double start, double end);

    /// Percentages against milliseconds, for the windows that fit in the log.
    std::vector<Point> curve(double log_seconds) const;

private:
    struct Stop {
        double start = 0;
        double end = 0;
        double stopped_before = 0;
    };

    struct Window {
        double seconds = 0;
        std::size_t first_stop = 0; ///< in the window that ends with the last stop
        double most_stopped = 0;
    };

    void drop_oldest();

    std::deque<Stop> stops_;
    std::array<Window, 16> windows_{{{0.001},
                                     {0.002},
                                     {0.005},
                                     {0.01},
                                     {0.02},
                                     {0.05},
                                     {0.1},
                                     {0.2},
                                     {0.5},
                                     {1},
                                     {2},
                                     {5},
                                     {10},
                                     {20},
                                     {50},
                                     {100}}};
};

} // namespace tenure::report
