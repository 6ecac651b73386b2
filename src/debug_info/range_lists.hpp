#pragma once

#include "debug_info/encoding.hpp"

#include <vector>

namespace tenure::detail::dwarf {

/// Whether this is the address that a linker gives to code which it has dropped: 0, 1 or -1.
constexpr bool is_dropped(Address start) { return start + 1 <= 2; }

/// The ranges of addresses that `list` names. `base` is the unit's lowest address.
std::vector<Span> read_range_list(const Encoding& encoding, const Value& list, Address base);

} // namespace tenure::detail::dwarf
