#pragma once

#include "config/settings.hpp"

namespace tenure::detail {

inline constexpr std::size_t default_initial_heap_bytes = 6 * mb;

/// Fills in the defaults that follow the machine and this process's limits: the sizes of the heap
/// and the number of workers. The settings are applied over them afterwards.
void set_machine_defaults(const Settings& settings, Config& config);

} // namespace tenure::detail
