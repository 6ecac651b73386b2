#include "collectors/registry.hpp"

namespace tenure::detail {

constinit const CollectorDescriptor zgc_descriptor{{
    .name = "ZGC",
    .long_name = "The Z Garbage Collector",
    .flag = "UseZGC",
    .meaning = "Mark and compact while the program runs, with three short pauses a cycle.",
    .moving = Moving::concurrently,
    .dialect = LogDialect::cycles,
}};

constinit const CollectorDescriptor c4_descriptor{{
    .name = "C4",
    .long_name = "C4",
    .flag = "UseC4GC",
    .meaning = "Mark and compact while the program runs, and never stop all threads at once.",
    .moving = Moving::concurrently,
    .dialect = LogDialect::cycles,
}};

} // namespace tenure::detail
