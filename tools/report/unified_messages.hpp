#pragma once

#include "report/event.hpp"

#include <string_view>

// The messages of the unified format that make sense alone.

namespace tenure::report {

/// The usual name for what follows "Using ", or nothing.
std::string_view collector_called(std::string_view name);

/// Reads "Name (Cause) 18M->9M(61M) 8.020ms", in which the cause and the sizes are optional.
bool read_timed(std::string_view message, Event& event);

/// Sets the kind and the scope from the name. False for a line that only repeats what others say.
bool classify(Event& event);

/// Whether the message has the name of a collection and figures, as the line that ends one does.
bool looks_like_collection(std::string_view message);

/// Before it had generations, ZGC ended a cycle with sizes but no duration.
bool read_single_generation_cycle(std::string_view message, Event& event);

} // namespace tenure::report
