#pragma once

#include "report/page.hpp"

#include <string>
#include <vector>

namespace tenure::report {

/// Reads the files as one GC log. Throws if one cannot be read, or if none has an event.
Page page_of_logs(const std::vector<std::string>& paths);

} // namespace tenure::report
