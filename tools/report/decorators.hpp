#pragma once

#include "report/event.hpp"

#include <string_view>

namespace tenure::report {

/// What the bracketed fields before a unified message say.
struct Decorators {
    Stamp stamp;
    bool present = false;
    bool verbose = false; ///< the level is debug or trace
};

/// Both read backwards from the message, because a program's unfinished line may come first.
Decorators decorators_ending(std::string_view prefix);
Stamp jdk8_stamp_ending(std::string_view prefix);

/// Whether the text has nothing but JDK 8's stamps, whole or in pieces.
bool only_stamps(std::string_view text);

} // namespace tenure::report
