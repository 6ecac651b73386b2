#pragma once

#include "profile/allocations.hpp"

namespace tenure::profile {

/// The call tree as the JSON that page/flame.js reads. A large one loses its smallest frames.
std::string flame_graph_json(const Allocations& sums);

} // namespace tenure::profile
