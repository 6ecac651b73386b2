#pragma once

#include "report/event.hpp"
#include "report/unread_lines.hpp"

#include <string>
#include <vector>

namespace tenure::report {

/// Sorts rotated files by their first events, since their names wrap around, and drops repeats.
/// If one is a pipe, which can be read only once, the order stays.
std::vector<std::string> in_order_of_writing(const std::vector<std::string>& paths);

/// What a reading found besides events.
struct Reading {
    std::vector<std::string> files_without_events;
    UnreadLines unread;
    bool both_formats = false; ///< for the same pauses, which gave one event each
};

/// Reads the files as one log, in which a collection may span two.
Reading read_events(const std::vector<std::string>& paths, const EventSink& sink);

} // namespace tenure::report
