#pragma once

#include "report/heap_history.hpp"
#include "report/log_clock.hpp"
#include "report/pause_histogram.hpp"
#include "report/utilisation.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace tenure::report {

/// How often something happened, and what it cost.
struct Occurrences {
    std::uint64_t count = 0;
    double total_ms = 0;
    double longest_ms = 0;

    void add(double millis);
    void add(const Occurrences& more);
};

struct Delays {
    PauseHistogram histogram;
    Peaks over_time;
};

struct LongPause {
    std::string title;
    double time = 0;
    double millis = 0;
};

/// All that a report needs from a log, in memory that does not grow with it.
class Analysis {
public:
    void add(const Event& event);

    LogClock clock;
    std::set<std::string_view> collectors;
    HeapHistory heap;

    PauseHistogram pauses;
    std::map<Event::Scope, Peaks> pauses_over_time;
    std::vector<LongPause> longest_pauses; ///< the longest first
    Delays stalls;
    Delays checkpoints;
    Occurrences short_delays; ///< of all sorts
    Occurrences pacing;       ///< those that hold allocation back
    Utilisation utilisation;
    Utilisation utilisation_with_stalls;

    std::map<Event::Kind, std::map<std::string, Occurrences, std::less<>>> phases;
    std::map<Event::Scope, std::uint64_t> collections;
    Occurrences concurrent_mode_failures;
    Occurrences promotion_failures;
    Occurrences evacuation_failures;
    Occurrences humongous_pauses;

private:
    void add_phase(const Event& event);
    void add_pause(const Event& event, double time);
    void add_failures(const Event& event);
    void rank_pause(const Event& event, double time);
};

} // namespace tenure::report
