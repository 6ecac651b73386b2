#pragma once

#include "config/config.hpp"

namespace tenure::detail::libgc {

/// Reads libgc's environment variables into the client's settings, and then TENURE_OPTIONS, whose
/// flags are the stronger. Prints a warning for each that has no effect. Throws OptionError.
Config read_environment();

} // namespace tenure::detail::libgc
