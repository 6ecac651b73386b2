#include "collectors/registry.hpp"

namespace tenure::detail {

constinit const CollectorDescriptor g1_descriptor{{
    .name = "G1",
    .long_name = "G1",
    .flag = "UseG1GC",
    .meaning = "Mark while the program runs, and copy regions in pauses that meet a goal.",
    .moving = Moving::in_pauses,
    .dialect = LogDialect::regions,
    .log_names = {.full_steps = {"Phase 1: Mark live objects", "Phase 2: Prepare compaction",
                                 "Phase 4: Compact heap"}},
}};

} // namespace tenure::detail
