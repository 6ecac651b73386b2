#pragma once

#include "report/event.hpp"
#include "report/unified_details.hpp"
#include "report/unread_lines.hpp"

#include <string_view>

namespace tenure::report {

/// Reads -Xlog:gc and -Xlog:gc*. It goes by the messages alone, since tags are optional.
class UnifiedParser {
public:
    UnifiedParser(EventSink sink, UnreadLines& unread) : sink_{std::move(sink)}, unread_{unread} {}

    /// False if the line is not in this format.
    bool read(const Line& line);

private:
    bool read_delays(std::string_view line);
    bool read_unnumbered(const Line& line);
    bool read_launch_or_stall(std::string_view line);
    bool read_numbered(std::string_view message, Event event, bool verbose);
    void complete_pause(Event& event);
    void exclude_enclosed_pause(Event& event);
    void exclude_enclosed_scavenge(Event& event);
    void emit(Event& event);

    EventSink sink_;
    UnreadLines& unread_;
    std::string_view collector_;
    UnifiedDetails details_;
    std::optional<std::uint64_t> awaiting_cpu_times_; ///< the number of the last pause
    std::optional<std::uint64_t> last_full_id_;       ///< if the last pause was a full one
    std::optional<Change> last_scavenge_;             ///< if it was the one before a remark
    double last_seconds_ = 0;
};

} // namespace tenure::report
