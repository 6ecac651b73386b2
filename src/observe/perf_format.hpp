#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <sys/file.h>

// The counter file of HotSpot's jps and jstat: a header, then entries back to back, each with its
// name and value. The `tenure` command includes this too.

namespace tenure::detail::perf {

struct FileHeader {
    std::array<std::uint8_t, 4> magic{0xCA, 0xFE, 0xC0, 0xC0};
    std::uint8_t little_endian = std::endian::native == std::endian::little ? 1 : 0;
    std::uint8_t major_version = 2;
    std::uint8_t minor_version = 0;
    std::uint8_t ready = 0;
    std::uint32_t used_bytes = 0;
    std::uint32_t overflow_bytes = 0;
    std::int64_t modified = 0;
    std::uint32_t first_entry = sizeof(FileHeader);
    std::uint32_t entry_count = 0;
};
static_assert(sizeof(FileHeader) == 32);

enum class Type : std::uint8_t { number = 'J', text = 'B' };
enum class Unit : std::uint8_t { none = 1, bytes, ticks, events, text, hertz };
enum class Variability : std::uint8_t { constant = 1, monotonic, variable };

/// Its offsets count from its own start.
struct EntryHeader {
    std::uint32_t entry_bytes = 0;
    std::uint32_t name_offset = sizeof(EntryHeader);
    std::uint32_t text_bytes = 0;
    Type type = Type::number;
    std::uint8_t flags = 0;
    Unit unit = Unit::none;
    Variability variability = Variability::variable;
    std::uint32_t value_offset = 0;
};
static_assert(sizeof(EntryHeader) == 20);

/// A writer holds an exclusive lock for as long as it lives, so a leftover is known as one even if
/// its process id is in use again.
inline bool has_writer(int file) {
    if (flock(file, LOCK_SH | LOCK_NB) != 0) {
        return true;
    }
    flock(file, LOCK_UN);
    return false;
}

} // namespace tenure::detail::perf
