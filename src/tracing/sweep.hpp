#pragma once

#include "spaces/space.hpp"

namespace tenure::detail {

/// Frees what is unmarked in a region that stays where it is, and clears its marks. Dead neighbours
/// become one filler, which `refill` gets as a hole unless it is null. An empty region is freed.
/// Nothing else uses the region's dead memory meanwhile.
void sweep_region(HeapMemory& memory, std::size_t index, Space* refill);

/// Frees all of a region but `survivors`, which are in address order.
void free_all_but(HeapMemory& memory, std::size_t index, std::span<const Object> survivors,
                  Space* refill);

} // namespace tenure::detail
