#pragma once

#include "os/address.hpp"
#include "os/relaxed.hpp"

#include <tenure/detail/type_description.hpp>

#include <array>
#include <mutex>
#include <string>

namespace tenure::detail {

inline constexpr std::size_t max_types = std::size_t{1} << 20;

/// A humongous object while it is being cleared: it can be pinned, and has no references yet.
/// No object has the type 0.
inline constexpr std::uint32_t blank_type = 1;

struct LoadedType;

/// The part of a type's description that tracing seldom needs. For a C++ type, it lives as long as
/// the process.
struct TypeInfo : TypeDescription {
    std::string name;
    /// Null unless the type was defined at run time. Its offsets and fields are then never those of
    /// elements.
    const LoadedType* defined = nullptr;
    bool has_slot_elements = false; ///< only for a type that was defined at run time
};

/// What tracing needs of a type, in half a cache line.
struct alignas(32) Layout {
    enum class Shape : std::uint8_t {
        masked, ///< the references are in `reference_mask`, which may be empty
        listed, ///< too large for the mask, or of both widths: they are in `info`
        // The elements of these hold references.
        reference_array,
        fields_and_references, ///< a reference array after fields that are masked or listed
        struct_array,
    };

    std::uint64_t reference_mask = 0; ///< bit i: the slot that would be the object's i-th
    std::uint32_t bytes = 0;          ///< with the header; for an array, without the elements
    std::uint32_t element_bytes = 0;  ///< 0 unless it is an array
    const TypeInfo* info = nullptr;
    Shape shape = Shape::masked;
    /// Set by TypeUnloader's census, and cleared when the marking meets an instance. Accesses are
    /// relaxed: the marking's start and end order them.
    mutable bool unseen = false;
    std::uint16_t length_word = 0; ///< the word of an array that holds its length
    bool has_narrow_slots = false; ///< in the mask, or as the elements of a reference array

    void note_instance() const {
        if (load_relaxed(unseen)) [[unlikely]] {
            store_relaxed(unseen, false);
        }
    }
};

/// Indexed by the type in a header, and shared by all heaps. Unused entries take no memory.
extern std::array<Layout, max_types> layouts __attribute__((visibility("hidden")));

/// Guards the adding and removing of layouts.
constinit inline std::mutex layout_registration;

/// The header of a new object of this type, which the first call registers. May call malloc.
std::uint64_t registered_header(TypeHandle& handle);

/// The layout of a type whose offsets are those of its fields, not of its elements.
Layout fixed_layout_of(const TypeInfo& info);

/// For a type that is defined at run time. Throws std::length_error if no index is left.
std::uint32_t add_layout(const Layout& layout);
void remove_layout(std::uint32_t index);

/// Whether another run-time type may be defined. The last 1/32 of the indexes are kept for C++
/// types.
bool has_room_for_layout();

std::size_t described_bytes(const TypeInfo& info);

/// No entry of `layouts` from this one on has been used. Those of unloaded types have no `info`.
std::size_t type_count();

/// The C++ types that are registered, and the memory that their descriptions take.
std::size_t static_type_count();
std::size_t metaspace_bytes();

} // namespace tenure::detail
