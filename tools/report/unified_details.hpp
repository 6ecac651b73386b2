#pragma once

#include "report/event.hpp"

#include <optional>
#include <string_view>

namespace tenure::report {

/// Gathers what -Xlog:gc* says about a collection before the line that ends it.
class UnifiedDetails {
public:
    /// Takes any message that is not an event.
    void read(std::string_view message);

    /// These move what has been gathered into the event.
    void complete_pause(Event& pause);
    void complete_cycle(Event& cycle);

    void start_run();

    /// What the names of the generations suggest, or nothing.
    std::string_view collector() const { return collector_; }

private:
    struct OfPause {
        ByRole<std::optional<Change>> generations;
        Change young_regions;
        std::optional<Change> old_regions;
        Change humongous_regions;
        double regions_before = 0;
        Failures failures;
    };

    /// Apart, because ZGC's cycles go on across pauses.
    struct OfCycle {
        ByRole<std::optional<Change>> generations;
        std::optional<Role> table; ///< whose statistics are being listed
        std::optional<double> promoted_bytes;
        std::optional<double> reclaimed_bytes;
    };

    void read_table_row(std::string_view message);
    void read_regions(std::string_view message);
    void add_regions(Event& pause) const;

    OfPause pause_;
    OfCycle cycle_;
    std::optional<double> region_bytes_;
    std::string_view collector_;
};

} // namespace tenure::report
