#pragma once

#include "os/address.hpp"

#include <array>
#include <bit>

namespace tenure::detail::blocks {

/// Objects are aligned to this, and their sizes are multiples of it. Clients of libgc have it
/// compiled in.
inline constexpr std::size_t granule_bytes = 16;

/// The unit in which memory is handed out. A *span* is a run of blocks that holds either one
/// large object, or equal *slots* for small objects of one kind.
inline constexpr unsigned block_shift = 14;
inline constexpr std::size_t block_bytes = std::size_t{1} << block_shift;

/// Up to here, each number of granules has a size class.
inline constexpr std::size_t finely_classed_bytes = 256;
inline constexpr std::size_t largest_small_bytes = 32 * kib;
inline constexpr std::size_t largest_object_bytes = std::size_t{0xFFFF'FC00} * granule_bytes;

struct SizeClass {
    std::uint32_t bytes = 0;
    std::uint16_t blocks = 0; ///< in a span
    std::uint16_t slots = 0;
};

inline constexpr unsigned size_class_count = 52;
/// In place of a size class.
inline constexpr unsigned large_class = size_class_count;

/// Every power of two is among them, which aligned allocation relies on.
inline constexpr std::array<SizeClass, size_class_count> size_classes = [] {
    std::array<SizeClass, size_class_count> classes{};
    std::size_t bytes = 0;
    for (SizeClass& each : classes) {
        bytes += bytes < finely_classed_bytes ? granule_bytes
                                              : std::bit_floor(bytes) / (bytes < kib ? 8 : 4);
        std::size_t span = block_bytes;
        while (span % bytes > span / 8) {
            span += block_bytes;
        }
        each = {static_cast<std::uint32_t>(bytes), static_cast<std::uint16_t>(span / block_bytes),
                static_cast<std::uint16_t>(span / bytes)};
    }
    return classes;
}();
static_assert(size_classes.back().bytes == largest_small_bytes);

inline constexpr auto class_by_granules = [] {
    std::array<std::uint8_t, largest_small_bytes / granule_bytes + 1> table{};
    std::uint8_t size_class = 0;
    for (std::size_t granules = 0; granules < table.size(); ++granules) {
        if (granules * granule_bytes > size_classes[size_class].bytes) {
            ++size_class;
        }
        table[granules] = size_class;
    }
    return table;
}();

/// `bytes` is at most largest_small_bytes.
constexpr unsigned class_for(std::size_t bytes) {
    return class_by_granules[(bytes + granule_bytes - 1) / granule_bytes];
}

} // namespace tenure::detail::blocks
