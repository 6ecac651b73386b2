#pragma once

#include "workloads/outcome.hpp"
#include "workloads/settings.hpp"

#include <nlohmann/json.hpp>

namespace workloads {

using Json = nlohmann::ordered_json;

/// Raised when a key is removed or changes its meaning.
inline constexpr int json_format = 1;

Json json_of(const Percentiles& percentiles);

/// The keys that a report has under every memory model.
Json json_of(const Settings& settings, const Outcome& outcome);

} // namespace workloads
