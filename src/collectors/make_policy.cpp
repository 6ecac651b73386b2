#include "collectors/registry.hpp"
#include "heap/heap_core.hpp"

namespace tenure::detail {

std::unique_ptr<CollectorPolicy> make_policy(HeapCore& core) {
#define TENURE_MAKE(name)                                                                          \
    case Collector::name:                                                                          \
        return make_##name##_policy(core);
    switch (core.config.collector) { TENURE_FOR_EACH_COLLECTOR(TENURE_MAKE) }
#undef TENURE_MAKE
    __builtin_unreachable(); // the flags have been checked
}

} // namespace tenure::detail
