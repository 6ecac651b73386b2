#pragma once

#include "report/event.hpp"

#include <string>

namespace tenure::report {

/// Such as "2.020 s", "54 min 12 s", "19 h 54 min" or "3 d 4 h".
std::string readable_seconds(double seconds);

/// Such as "3.566 ms", and from ten seconds on as above.
std::string readable_millis(double millis, int decimals = 3);

/// Such as "2024-03-01 16:20:24 +0100": what the clock of the log's machine showed. Empty if the
/// stamp has no date.
std::string readable_date(const Stamp& stamp);

} // namespace tenure::report
