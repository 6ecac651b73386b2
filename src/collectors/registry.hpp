#pragma once

#include "config/collector_descriptor.hpp"

#include <memory>

/// One line for each collector: its name in tenure::Collector. Its folder defines NAME_descriptor
/// and make_NAME_policy(). See docs/adding-a-collector.md.
// clang-format off
#define TENURE_FOR_EACH_COLLECTOR(APPLY) \
    APPLY(serial) \
    APPLY(parallel) \
    APPLY(cms) \
    APPLY(g1) \
    APPLY(zgc) \
    APPLY(c4) \
    APPLY(epsilon)
// clang-format on

namespace tenure::detail {

class CollectorPolicy;
class HeapCore;

#define TENURE_DECLARE_COLLECTOR(name)                                                             \
    extern constinit const CollectorDescriptor name##_descriptor;                                  \
    std::unique_ptr<CollectorPolicy> make_##name##_policy(HeapCore& core);
TENURE_FOR_EACH_COLLECTOR(TENURE_DECLARE_COLLECTOR)
#undef TENURE_DECLARE_COLLECTOR

/// The policy that the core's flags select.
std::unique_ptr<CollectorPolicy> make_policy(HeapCore& core);

} // namespace tenure::detail
