#pragma once

#include "report/event.hpp"

#include <string_view>

namespace tenure::report {

/// Reads -Xlog:gc and -Xlog:gc*. It goes by the messages alone, since tags are optional.
class UnifiedParser {
public:
    explicit UnifiedParser(EventSink sink) : sink_{std::move(sink)} {}

    /// False if the line is not in this format.
    bool read(std::string_view line);

private:
    /// What -Xlog:gc* says about a collection before the line that ends it.
    struct Details {
        std::optional<Change> young;
        std::optional<Change> old;
        std::optional<Change> old_regions;
        std::optional<Change> humongous_regions;
        double regions_before = 0;
        Failures failures;
    };

    /// The same for ZGC, whose cycles go on across pauses.
    struct CycleDetails {
        std::optional<double> promoted_bytes;
        std::optional<double> reclaimed_bytes;
    };

    bool read_delays(std::string_view line);
    bool read_unnumbered(std::string_view line);
    void read_numbered(std::string_view message, Event event, bool verbose);
    void read_detail(std::string_view message);
    void read_regions(std::string_view message);
    void complete_pause(Event& event);
    void exclude_enclosed_pause(Event& event);
    double region_bytes(const Change& heap) const;
    void emit(Event& event);

    EventSink sink_;
    std::string_view collector_;
    std::optional<double> region_bytes_;
    Details details_;
    CycleDetails cycle_details_;
    std::optional<std::uint64_t> last_full_id_; ///< if the last pause was a full one
    double last_full_seconds_ = 0;
};

} // namespace tenure::report
