// How objects say where their pointers are: libgc's kinds, descriptors and mark procedures.
#pragma once

#include "blocks/size_classes.hpp"

#include <array>

namespace tenure::detail::libgc {

using namespace blocks;

/// The low two bits are a Tag. Clients have this encoding compiled in.
using Descriptor = std::uint64_t;

enum class Tag {
    length,    ///< the bytes to scan
    bitmap,    ///< the highest bit stands for the first word
    procedure, ///< six bits of index, and then the procedure's argument
    per_object ///< the offset of the real descriptor; if negative, in what the first word points to
};

constexpr Tag tag_of(Descriptor descriptor) { return static_cast<Tag>(descriptor & 3); }
constexpr Descriptor tagged(Descriptor bits, Tag tag) {
    return bits | static_cast<Descriptor>(tag);
}

/// A mark procedure may leave these on the stack that it is given, as work for later.
struct MarkEntry {
    Address start;
    Descriptor descriptor;
};

using MarkProcedure = MarkEntry* (*)(void* object, MarkEntry* top, MarkEntry* limit, Address data);

inline constexpr unsigned procedure_count = 64;
inline constexpr unsigned reserved_procedures = 8;
/// A descriptor with this index has a LongBitmap's address for its argument.
inline constexpr unsigned long_bitmap_index = procedure_count - 1;

/// The pointers of a type that is too long for one descriptor. Its bits follow it, lowest first.
struct LongBitmap {
    std::size_t words;
};

// Clients know the first four numbers, and expect their own kinds to follow.
inline constexpr unsigned pointer_free_kind = 0;
inline constexpr unsigned normal_kind = 1;
inline constexpr unsigned uncollectable_kind = 2;
inline constexpr unsigned pointer_free_uncollectable_kind = 3;
inline constexpr unsigned first_client_kind = 4;
inline constexpr unsigned typed_kind = 28;       ///< its last word is its descriptor
inline constexpr unsigned typed_array_kind = 29; ///< it ends with an ArrayShape
inline constexpr unsigned finalized_kind = 30;
inline constexpr unsigned vtable_kind = 31;
inline constexpr unsigned kind_count = 32;

struct ArrayShape {
    std::size_t count;
    std::size_t element_bytes;
    Descriptor descriptor;
};

/// A chain of free objects for each size in granules, which a client may manage by itself.
using ChainArray = std::array<void*, 129>;
inline constinit std::array<ChainArray, first_client_kind> built_in_chains{};

struct Kind {
    Descriptor descriptor = 0;
    bool adds_size = false; ///< to the descriptor
    bool is_cleared = false;
    bool is_collectable = true;
    /// Its objects are roots, whether marked or not. Marker threads read this relaxed: it is set
    /// only while they rest.
    bool is_always_scanned = false;
    /// Whether threads keep free lists of it. Not if a list's link could be taken for a type.
    bool is_cached = false;
    int (*disclaim)(void* object) = nullptr; ///< may refuse to have a dead object freed
    void (*describe)(void* object, char* text) = nullptr;
    void** chains = nullptr;

    [[nodiscard]] bool has_pointers() const { return descriptor != 0 || adds_size; }
    /// Whether a marker would take what a dead object has left in a slot for a description.
    [[nodiscard]] bool is_self_describing() const {
        return tag_of(descriptor) == Tag::per_object || tag_of(descriptor) == Tag::procedure;
    }
    [[nodiscard]] Descriptor descriptor_for(std::size_t bytes) const {
        return descriptor + (adds_size ? bytes : 0);
    }
};

/// An entry is complete before the first object that uses it exists, so markers need no lock.
struct Kinds {
    /// Pointers from the heap and from static data are valid at fewer offsets than this.
    static constexpr std::size_t displacement_limit = 4096;

    constexpr Kinds();

    // The caller of these holds the heap's lock. Past a limit they abort, as libgc's do.
    unsigned add_kind(void** chains, Descriptor descriptor, bool adds_size, bool is_cleared);
    unsigned add_procedure(MarkProcedure procedure);
    void add_displacement(std::size_t offset);

    /// The clients' chain arrays are not roots, so a collection empties them.
    void empty_chain_arrays() const;

    const Kind& operator[](unsigned kind) const { return all[kind]; }

    std::array<Kind, kind_count> all{};
    std::array<MarkProcedure, procedure_count> procedures{};
    /// Read relaxed: an offset is added before any pointer has it.
    std::array<bool, displacement_limit> displacements{true};
    unsigned next_kind = first_client_kind;
    unsigned next_procedure = reserved_procedures;
};

constexpr Kinds::Kinds() {
    constexpr Kind scanned{.adds_size = true, .is_cleared = true, .is_cached = true};
    all[pointer_free_kind] = {.is_cached = true};
    all[pointer_free_uncollectable_kind] = {.is_collectable = false, .is_cached = true};
    for (const unsigned kind :
         {normal_kind, uncollectable_kind, typed_kind, typed_array_kind, finalized_kind}) {
        all[kind] = scanned;
    }
    all[uncollectable_kind].is_collectable = false;
    all[uncollectable_kind].is_always_scanned = true;
    all[typed_kind].descriptor = tagged(-word_bytes, Tag::per_object);
    all[typed_array_kind].descriptor = all[typed_kind].descriptor;
    all[finalized_kind].is_always_scanned = true;
    all[finalized_kind].is_cached = false;
    // The descriptor is the second word of the table that the object's first word points to.
    all[vtable_kind] = {.descriptor = tagged(-(word_bytes + 16), Tag::per_object),
                        .is_cleared = true};
    for (unsigned kind = 0; kind < first_client_kind; ++kind) {
        all[kind].chains = built_in_chains[kind].data();
    }
}

extern constinit Kinds kinds;

} // namespace tenure::detail::libgc
