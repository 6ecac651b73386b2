#pragma once

#include "support.hpp"

#include <random>

// The sorts of object that the random mutator makes.

namespace tenure::test {

enum class Shape {
    normal,
    atomic,
    large,
    uncollectable,
    finalizable,
    short_bitmap,
    long_bitmap,
    typed_array,
    external, ///< its slots are in malloc's memory, which a mark procedure reads
    roots     ///< not an object, but an array on a stack or in static data
};

/// Where an object's pointers are. Every other word is a checksum of `id` and its index.
struct Layout {
    std::uint64_t id = 0;
    std::size_t words = 0;
    std::size_t first_slot = 0;
    std::size_t stride = 1;
    std::size_t slots = 0;
};

/// An object of Shape::external points to a table of so many slots.
constexpr std::size_t table_slots = 4;

Shape random_shape(std::mt19937_64& random);
/// Leaves `id` to the caller.
Layout random_layout(Shape shape, std::mt19937_64& random);
void* allocate_shape(Shape shape, const Layout& layout);

void write_checksums(void* object, const Layout& layout);
bool has_checksums(void* object, const Layout& layout);

} // namespace tenure::test
