#pragma once

#include <string>

namespace tenure::profile {

/// Whether it is a regular file that starts as a profile does, with or without gzip. A pipe is not
/// looked at, since what was read from it would be lost to the log reader.
bool is_profile(const std::string& path);

/// The whole file, without its compression. Throws std::runtime_error with words that complete
/// "FILE ...".
std::string read_profile_bytes(const std::string& path);

} // namespace tenure::profile
