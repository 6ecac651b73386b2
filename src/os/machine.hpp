#pragma once

#include <cstddef>

namespace tenure::detail::os {

std::size_t physical_memory();

/// Those that this process may run on.
unsigned available_processors();

} // namespace tenure::detail::os
