#pragma once

#include "os/clock.hpp"

#include <cstddef>

namespace tenure::detail::os {

/// The process's resident memory, without files and shared memory. Where /proc is missing, it is
/// the most that was ever resident. It takes some microseconds, and does not call malloc.
std::size_t private_resident_bytes();

/// A clock that is cheaper to read than Clock, and advances every few milliseconds.
Duration coarse_time();

} // namespace tenure::detail::os
