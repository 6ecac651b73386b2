#pragma once

#include "report/calendar.hpp"
#include "report/cpu_history.hpp"
#include "report/futile_collections.hpp"
#include "report/heap_history.hpp"
#include "report/log_clock.hpp"
#include "report/occurrences.hpp"
#include "report/pause_histogram.hpp"
#include "report/utilisation.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace tenure::report {

using OccurrencesByName = std::map<std::string, Occurrences, std::less<>>;

struct Delays {
    PauseHistogram histogram;
    Peaks over_time;
};

struct LongPause {
    std::string title;
    double time = 0;
    double millis = 0;
    Stamp end;
};

/// All that a report needs from a log, in memory that does not grow with it.
class Analysis {
public:
    void add(const Event& event);

    std::set<std::string_view> collectors() const;
    bool uses(std::string_view collector) const { return collectors().contains(collector); }

    /// From 0 to 1. Absent if the log has no times or no pauses.
    std::optional<double> paused_share() const;

    LogClock clock;
    Calendar calendar;
    HeapHistory heap;
    GenerationHistory generations;
    CpuHistory cpu;
    FutileCollections futile_collections;

    PauseHistogram pauses;
    std::map<Event::Scope, Peaks> pauses_over_time;
    std::vector<LongPause> longest_pauses; ///< the longest first
    Delays stalls;
    Delays checkpoints;
    Occurrences short_delays; ///< of all sorts
    Occurrences pacing;       ///< those that hold allocation back
    Utilisation utilisation;
    Utilisation utilisation_with_stalls;

    std::map<Event::Kind, OccurrencesByName> phases;
    OccurrencesByName causes; ///< of pauses and cycles, by name and cause
    std::map<Event::Scope, std::uint64_t> collections;
    Occurrences concurrent_mode_failures;
    Occurrences promotion_failures;
    Occurrences evacuation_failures;
    Occurrences humongous_pauses;
    Occurrences long_pauses; ///< of a second or more

private:
    double place(const Event& event);
    void add_phase(const Event& event);
    void add_pause(const Event& event, double time);
    void add_failures(const Event& event);
    void rank_pause(const Event& event, double time);

    std::set<std::string_view> earlier_collectors_;
    std::string_view collector_; ///< of the last run, in which a later line may correct a guess
    double last_pause_end_ = 0;
};

} // namespace tenure::report
