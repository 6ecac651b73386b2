#pragma once

#include "config/settings.hpp"

// Settings that disagree are an error within one source. Between two, the weaker gives way.

namespace tenure::detail {

/// Throws OptionError.
Collector choose_collector(const Settings& settings, Collector by_default);

/// Writes the settings over the defaults in `config`, and moves the weaker of any two values that
/// break flag_orders(). Throws OptionError.
void apply_settings(const Settings& settings, Config& config);

} // namespace tenure::detail
