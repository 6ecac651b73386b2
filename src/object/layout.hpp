#pragma once

#include "os/address.hpp"

#include <tenure/detail/type_description.hpp>

#include <array>
#include <string>

namespace tenure::detail {

inline constexpr std::size_t max_types = std::size_t{1} << 20;

/// Unused memory, whose header holds its size.
inline constexpr std::uint32_t filler_type = 0;

/// A humongous object while it is being cleared: it can be pinned, and has no references yet.
inline constexpr std::uint32_t blank_type = 1;

/// What is seldom needed of a type. It lives as long as the process.
struct TypeInfo : TypeDescription {
    std::string name;
};

/// What tracing needs of a type, in half a cache line.
struct alignas(32) Layout {
    enum class Shape : std::uint8_t {
        masked, ///< the references are in `reference_mask`, which may be empty
        listed, ///< too large for the mask: they are in `info`
        reference_array,
        struct_array,
    };

    std::uint64_t reference_mask = 0; ///< bit i: word i of the object
    std::uint32_t bytes = 0;          ///< with the header; for an array, without the elements
    std::uint32_t element_bytes = 0;  ///< 0 unless it is an array
    const TypeInfo* info = nullptr;
    Shape shape = Shape::masked;
};

/// Indexed by the type in a header, and shared by all heaps. Unused entries take no memory.
extern std::array<Layout, max_types> layouts __attribute__((visibility("hidden")));

/// The header of a new object of this type, which the first call registers. May call malloc.
std::uint64_t registered_header(TypeHandle& handle);

/// The number of entries of `layouts` in use.
std::size_t type_count();

/// The memory that the descriptions of types take.
std::size_t metaspace_bytes();

} // namespace tenure::detail
