// The descriptors alone, so that the flags can be tested and fuzzed without the collectors.
#include "collectors/registry.hpp"

#include <tenure/errors.hpp>

namespace tenure::detail {

std::span<const Collector> all_collectors() {
#define TENURE_LIST(name) Collector::name,
    static constexpr std::array all{TENURE_FOR_EACH_COLLECTOR(TENURE_LIST)};
#undef TENURE_LIST
    return all;
}

// A value of tenure::Collector that the registry lacks does not compile.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"
const CollectorDescriptor& descriptor_of(Collector collector) {
#define TENURE_DESCRIBE(name)                                                                      \
    case Collector::name:                                                                          \
        return name##_descriptor;
    switch (collector) { TENURE_FOR_EACH_COLLECTOR(TENURE_DESCRIBE) }
#undef TENURE_DESCRIBE
    throw OptionError{"Options::collector is not one of tenure::Collector's values"};
}
#pragma GCC diagnostic pop

} // namespace tenure::detail
