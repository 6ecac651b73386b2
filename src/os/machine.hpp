#pragma once

#include "os/cgroups.hpp"

#include <cstddef>
#include <optional>

namespace tenure::detail::os {

std::size_t physical_memory();

/// The number of processors that this thread may run on, whatever the cgroup's quota. One system
/// call, and no malloc.
unsigned available_processors();

/// What this process's control groups allow it.
GroupLimits container_limits();

/// How many more bytes `ulimit -v`, `ulimit -d` and a kernel that does not overcommit let this
/// process map. Empty if none of them applies.
std::optional<std::size_t> spare_address_space();

} // namespace tenure::detail::os
