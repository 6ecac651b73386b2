#pragma once

#include "report/analysis.hpp"
#include "report/page.hpp"

#include <string>
#include <vector>

namespace tenure::report {

struct PhaseTime {
    std::string name;
    Event::Kind kind = Event::Kind::pause;
    Occurrences times;
};

/// The costliest first.
std::vector<PhaseTime> phase_times(const Analysis& log);

std::string name_of(Event::Kind kind);

std::vector<Chart> charts_of(const Analysis& log);

} // namespace tenure::report
