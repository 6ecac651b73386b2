#pragma once

#include "report/buckets.hpp"
#include "report/event.hpp"
#include "report/size_history.hpp"

namespace tenure::report {

/// The sizes that collections report, and the flows that follow from them. All in megabytes.
class HeapHistory {
public:
    void add(const Event& event, double time);

    /// Sizes from another process say nothing about flows or growth in this one.
    void start_run();

    SizeHistory sizes;
    Troughs live; ///< in the last run: what is left once the old generation has been collected
    Rates allocation;
    Rates promotion;

    double allocated = 0;
    double flow_seconds = 0;        ///< the time in which that was allocated
    std::optional<double> promoted; ///< absent if the log gives no way to tell
    double growth = 0;              ///< of what collections leave, from the first to the last
    double humongous_freed = 0;
    bool promotion_estimated = false;
    bool allocation_understated = false;

private:
    struct Reading {
        double time = 0;
        double after = 0;
        std::optional<double> young_after;
    };

    void add_flows(const Event& event, double time);
    double bytes_allocated(const Event& event, double time);
    std::optional<double> bytes_promoted(const Event& event);
    bool shows_live_set(const Event& event);

    std::optional<Reading> last_;
    double last_survivors_ = 0; ///< all that the last young, mixed or full collection left
    Flow allocating_;
    Flow promoting_;
    bool promotion_logged_ = false;
    bool old_generation_swept_ = false;
};

} // namespace tenure::report
