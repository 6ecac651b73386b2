#pragma once

#include <tenure/detail/thread_block.hpp>

#include <string>
#include <vector>

// What is known of the inside of a type. Names are put together in the library, so a type costs its
// user one string constant for each listed member.

namespace tenure::detail {

using Offsets = std::vector<std::size_t>;

enum class FieldKind : std::uint8_t { reference, int8, int16, int32, int64, float32, float64 };

struct NamedField {
    std::string name; ///< such as "edges[2].target"; empty if it is the whole object or element
    std::size_t offset = 0;
    FieldKind kind = FieldKind::reference;
    bool is_narrow = false; ///< a compressed reference
};

/// An array's offsets count from the start of an element.
struct TypeContent {
    Offsets reference_offsets; ///< that of a compressed reference has bit 0 set
    Offsets storage_offsets;   ///< the Refs from its Vectors and HashMaps to their elements
    std::vector<NamedField>
        fields; ///< for people to read: no collector does, and some may be missing
};

/// The way from an object to a part of it, innermost step first.
struct FieldPath {
    const FieldPath* outer;
    const char* member; ///< a name, or from member_signature(); null for an element
    std::size_t index;
};

template <auto Member>
constexpr const char* member_signature() {
    return __PRETTY_FUNCTION__;
}

TENURE_API void add_reference(TypeContent& content, std::size_t offset, bool narrow,
                              const FieldPath* path);

/// For a type, or an array's element, that is one number.
TENURE_API void add_number(TypeContent& content, std::size_t bytes, bool floating);

} // namespace tenure::detail
