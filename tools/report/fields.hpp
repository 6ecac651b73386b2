#pragma once

#include "report/event.hpp"

#include <optional>
#include <string_view>

// The fields that both formats share. A `take` function removes its field from the front of the
// text, and leaves the text alone if the field is not there.

namespace tenure::report {

bool contains(std::string_view text, std::string_view part);
std::string_view trimmed(std::string_view text);

/// Removes and returns what follows the last space.
std::string_view take_last_word(std::string_view& text);

bool take(std::string_view& text, std::string_view literal);

/// Not negative, and with a decimal point or comma: HotSpot follows the locale.
std::optional<double> take_number(std::string_view& text);

/// Such as "512K" or "1,5M".
std::optional<double> take_bytes(std::string_view& text);

/// Such as "18M->9M(61M)", "17K(19K)->2K(19K)" or "14M(11%)->9M(7%)".
std::optional<Change> take_change(std::string_view& text);

/// Such as "2024-03-01T16:20:24.389+0100". Sets the stamp's date and zone.
bool take_date(std::string_view& text, Stamp& stamp);

/// Such as "User=0.02s Sys=0.00s Real=0.01s" or "user=0.02 sys=0.00, real=0.01", as an event.
std::optional<Event> take_cpu_times(std::string_view& text);

/// The collector that usually has a generation of this name, and which of its generations that is.
struct Generation {
    std::string_view name;
    std::string_view collector;
    Role role = Role::old;
};

/// The generation whose name starts the text, or null.
const Generation* generation_at(std::string_view text);

} // namespace tenure::report
