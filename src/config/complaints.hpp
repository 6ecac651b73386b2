#pragma once

#include "config/settings.hpp"

// What the user is told of a line of flags as a whole.

namespace tenure::detail {

/// Chooses the collector, and throws one OptionError with all that is wrong in the settings.
void check_settings(Settings& settings, Config& config);

/// Fills in Config::command_line, and adds the one warning that lists Config::ignored_options.
void note_obeyed_and_ignored(const Settings& settings, Config& config);

} // namespace tenure::detail
