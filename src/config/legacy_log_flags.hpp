#pragma once

#include "config/settings.hpp"

namespace tenure::detail {

/// Works out what the log flags of JDK 8 mean together: some switch others on, and as in later
/// JDKs they may give a unified log.
void settle_legacy_log_flags(const Settings& settings, Config& config);

/// Where the log in the format of JDK 8 goes.
LogSettings legacy_log_output(const Config& config);

} // namespace tenure::detail
