#pragma once

#include "report/event.hpp"

#include <optional>
#include <string_view>

// What the text of one record of JDK 8's format says. It starts after the opening bracket, and
// may have the output of other flags and threads anywhere in it.

namespace tenure::report {

bool opens_pause(std::string_view record);
bool opens_concurrent_phase(std::string_view record);

/// Shenandoah's records have the names of the unified format.
bool is_shenandoahs(std::string_view record);

/// The duration that ends a record: ", 0.0059 secs", ", 4.730 ms" or CMS's ": 0.003/0.009 secs".
std::optional<double> closing_seconds(std::string_view record);

/// The same for a concurrent phase, where G1 in JDK 6 and 7 may leave out the unit.
std::optional<double> phase_seconds(std::string_view record);

/// The first field like "18M->9M(61M)".
std::optional<Change> first_change_in(std::string_view record);

/// Whether a colon comes before those sizes, as it does when they are a generation's.
bool has_sizes_of_a_generation(std::string_view record);

/// With its parentheses, or empty.
std::string_view cause_in(std::string_view record);

/// Two dashes are all that a failure gets in Parallel, and in G1 without details.
bool has_failure_dashes(std::string_view record);

/// The words that start a record.
std::string_view title_of(std::string_view record);

/// From "CMS-concurrent-abortable-preclean: ..." to "Concurrent Abortable Preclean".
std::string concurrent_name(std::string_view record);

} // namespace tenure::report
