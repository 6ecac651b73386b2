#pragma once

#include "support/objects.hpp"

#include <string>

namespace tenure::test {

/// The megabytes of garbage from one young collection to the next.
inline double eden_megabytes(Heap& heap) {
    const Stats before = heap.stats();
    while (heap.stats().young_collections == before.young_collections) {
        make_garbage(16 * kb);
    }
    return static_cast<double>(heap.stats().allocated_bytes - before.allocated_bytes) / mb;
}

inline double first_eden_megabytes(const std::string& flags) {
    Heap heap{flags};
    return eden_megabytes(heap);
}

} // namespace tenure::test
