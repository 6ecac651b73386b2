#include "collectors/registry.hpp"

namespace tenure::detail {

constinit const CollectorDescriptor serial_descriptor{{
    .name = "Serial",
    .long_name = "Serial",
    .flag = "UseSerialGC",
    .meaning = "Collect both generations in pauses, on one thread.",
    .moving = Moving::in_pauses,
    .dialect = LogDialect::generations,
    .log_names = {.young = "DefNew", .old = "Tenured"},
}};

constinit const CollectorDescriptor parallel_descriptor{{
    .name = "Parallel",
    .long_name = "Parallel",
    .flag = "UseParallelGC",
    .meaning = "Collect both generations in pauses, on several threads.",
    .moving = Moving::in_pauses,
    .dialect = LogDialect::adaptive_generations,
    .log_names = {.young = "PSYoungGen",
                  .old = "ParOldGen",
                  .full_steps = {"Marking Phase", "Summary Phase", "Compaction Phase"}},
}};

} // namespace tenure::detail
