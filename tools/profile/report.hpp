#pragma once

#include <string>

namespace tenure::profile {

/// Prints a summary of the profile, or of its difference from `base` unless that is empty. Writes
/// a page too, unless `page_path` is empty. Throws std::runtime_error if it cannot.
void report_on(const std::string& path, const std::string& base, const std::string& page_path);

} // namespace tenure::profile
