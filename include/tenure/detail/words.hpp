#pragma once

#include <tenure/detail/thread_block.hpp>

// The two widths of a reference, and all that the barriers need to know of each.
//
// A wide word is an address above 16 bits of colour. The word of a compressed Ref is narrow:
//
//     31                     1 0
//     | address bits 33 to 3 | unlogged |
//
// The heap lies inside one aligned cage of 16 GB, which gives the address its other bits. No object
// is at the cage's start, so that is null. Such a word has no epoch that could go stale, and on a
// stack or in a register it pins its target.

namespace tenure::detail {

using NarrowWord = std::uint32_t;
inline constexpr NarrowWord narrow_unlogged = 1;
inline constexpr std::uintptr_t cage_bytes = std::uintptr_t{16} << 30;

// Only the matching build of the library defines `this_build`, so the other one does not link.
#ifdef TENURE_COMPRESSED_REFS
using RefWord = NarrowWord;
TENURE_API extern const char this_build __asm__("tenure_built_with_TENURE_COMPRESSED_REFS");
#else
using RefWord = Word;
TENURE_API extern const char this_build __asm__("tenure_built_without_TENURE_COMPRESSED_REFS");
#endif
static const char* const needed_build __attribute__((used, retain)) = &this_build;

inline constexpr bool compressed_refs = sizeof(RefWord) < sizeof(Word);

TENURE_INLINE Word with_good_colour(const void* value) noexcept {
    return reinterpret_cast<Word>(value) << colour_bits | read_field(own_block().good);
}

TENURE_INLINE NarrowWord narrow_word_of(const void* value) noexcept {
    return static_cast<NarrowWord>(reinterpret_cast<std::uintptr_t>(value) >> 2);
}

TENURE_INLINE void* pointer_in(Word word) noexcept {
    return reinterpret_cast<void*>(word >> colour_bits);
}

TENURE_INLINE void* pointer_in(NarrowWord word) noexcept {
    const std::uintptr_t quarters = word & ~narrow_unlogged;
    if (quarters == 0) {
        return nullptr;
    }
    // One instruction, because a stack scan would not recognise the product alone.
    void* object = nullptr;
#if defined(__x86_64__)
    asm("lea (%1,%2,4), %0" : "=r"(object) : "r"(own_block().base), "r"(quarters));
#else
    asm("add %0, %1, %2, lsl 2" : "=r"(object) : "r"(own_block().base), "r"(quarters));
#endif
    if (object == nullptr) {
        __builtin_unreachable();
    }
    return object;
}

template <class W>
struct Width;

template <>
struct Width<Word> {
    static constexpr Word null = null_word;

    /// Spans the making and storing of a word, whose colour a checkpoint would make stale.
    using WhileEncoding = Uninterrupted;

    TENURE_INLINE static Word encode(const void* value) noexcept { return with_good_colour(value); }

    TENURE_INLINE static bool may_load(Word word) noexcept {
        return (word & read_field(own_block().load_bad)) == 0;
    }

    TENURE_INLINE static bool may_initialise(Word word) noexcept {
        return (word & read_field(own_block().initialise_bad)) == 0;
    }

    TENURE_INLINE static bool may_overwrite(Word word) noexcept {
        return (word & read_field(own_block().store_bad)) == 0;
    }
};

/// In a heap with narrow words, a thread's load mask is either zero or tripped, and its store
/// mask is either the `unlogged` bit or tripped.
template <>
struct Width<NarrowWord> {
    static constexpr NarrowWord null = 0;

    struct WhileEncoding {};

    TENURE_INLINE static NarrowWord encode(const void* value) noexcept {
        return narrow_word_of(value);
    }

    TENURE_INLINE static bool may_load(NarrowWord /*word*/) noexcept {
        return read_field(own_block().load_bad) == 0;
    }

    TENURE_INLINE static bool may_initialise(NarrowWord /*word*/) noexcept {
        return read_field(own_block().initialise_bad) == 0;
    }

    /// The shift puts the word's `unlogged` bit where a wide word has it.
    TENURE_INLINE static bool may_overwrite(NarrowWord word) noexcept {
        return ((word * 4 + NarrowWord{present_bit}) &
                static_cast<NarrowWord>(read_field(own_block().store_bad))) == 0;
    }
};

} // namespace tenure::detail
