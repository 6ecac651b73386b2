#pragma once

#include <cstdint>

namespace workloads {

/// User and system time of all this process's threads.
double cpu_seconds();

std::uint64_t resident_bytes();
std::uint64_t peak_resident_bytes();

} // namespace workloads
