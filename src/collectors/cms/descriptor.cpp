#include "collectors/registry.hpp"

namespace tenure::detail {

constinit const CollectorDescriptor cms_descriptor{{
    .name = "CMS",
    .long_name = "Concurrent Mark Sweep",
    .flag = "UseConcMarkSweepGC",
    .meaning = "Copy the young generation in pauses, and mark and sweep the old one while the "
               "program runs.",
    .moving = Moving::in_pauses,
    .dialect = LogDialect::swept_generations,
    .log_names = {.young = "ParNew", .old = "CMS"},
}};

} // namespace tenure::detail
