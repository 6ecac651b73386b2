#pragma once

#include "config/settings.hpp"

// What a build with compressed references cannot do. In the default build these allow everything.

namespace tenure::detail {

bool is_built_in(Collector collector);

/// Before the settings are applied: lowers the default sizes to what a reference can reach.
void fit_defaults_to_references(Config& config);

/// Afterwards. Throws OptionError.
void check_against_references(const Settings& settings, const Config& config);

} // namespace tenure::detail
