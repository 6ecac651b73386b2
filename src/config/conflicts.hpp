#pragma once

#include "config/settings.hpp"

// Settings that disagree are an error within one source. Between two, the weaker gives way.

namespace tenure::detail {

/// Throws OptionError.
Collector choose_collector(const Settings& settings, Collector by_default);

/// Drops the settings that the collector does not use, each with a warning. For one that never
/// collects: whoever tunes or checks collections under it would otherwise believe that they run.
void drop_unused_settings(Settings& settings, Config& config);

/// The same for those that the scope leaves out.
void drop_settings_outside(const FlagScope& scope, Settings& settings, Config& config);

/// A message for each two settings of one source that break flag_orders().
std::vector<std::string> broken_orders(const Settings& settings);

/// Writes the settings over the defaults in `config`, and moves the weaker of any two values that
/// break flag_orders().
void apply_settings(const Settings& settings, Config& config);

} // namespace tenure::detail
