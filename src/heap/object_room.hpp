// Readying memory from a buffer for a new object.
#pragma once

#include "object/object.hpp"

#include <cstring>

namespace tenure::detail {

inline Address zeroed(Address start, std::size_t bytes) {
    if (start != 0) {
        std::memset(pointer_to(start), 0, bytes);
    }
    return start;
}

/// Zeroes the `bytes` of an aligned object in `room`, and fills the rest.
inline Address aligned_in(Span room, std::size_t bytes) {
    const std::size_t alignment = room.size() - bytes + word_bytes;
    const Address aligned = align_up(room.start + word_bytes, alignment) - word_bytes;
    fill({room.start, aligned});
    fill({aligned + bytes, room.end});
    return zeroed(aligned, bytes);
}

/// The room in which an object of this alignment fits, wherever that starts.
inline std::size_t padded(std::size_t bytes, std::size_t alignment) {
    return bytes + minus_or_zero(alignment, word_bytes);
}

} // namespace tenure::detail
