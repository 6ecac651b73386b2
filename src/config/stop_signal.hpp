#pragma once

#include "config/settings.hpp"

namespace tenure::detail {

/// Throws OptionError if StopSignal names a signal that cannot be used to stop a thread.
void check_stop_signal(const Settings& settings);

} // namespace tenure::detail
