#include "collectors/registry.hpp"

namespace tenure::detail {

constinit const CollectorDescriptor epsilon_descriptor{{
    .name = "Epsilon",
    .long_name = "Epsilon",
    .flag = "UseEpsilonGC",
    .meaning = "Never collect, and throw OutOfMemory once the heap is used up. It warns of each "
               "flag that does not apply to it.",
    .moving = Moving::never,
    .dialect = LogDialect::settings_only,
}};

} // namespace tenure::detail
