#pragma once

#include <string>

namespace tenure::process {

/// Such as "12.5 MB".
std::string size_words(double bytes);

/// Such as "0.42 ms" or "3.10 s".
std::string time_words(double seconds);

/// Such as "1:02:03".
std::string uptime_words(double seconds);

} // namespace tenure::process
