// Running the verifier on a heap whose threads are stopped, and whose regions are walkable.
#pragma once

#include "heap/heap_core.hpp"

namespace tenure::detail {

std::optional<Finding> find_fault(HeapCore& core, const VerifyRules& rules);

/// Ends the process if `flag` or -Xcheck:refs is set, and the heap has a fault. `when` completes
/// the message, as in "before a collection".
void verify_if(HeapCore& core, const VerifyRules& rules, bool flag, const char* when);

} // namespace tenure::detail
