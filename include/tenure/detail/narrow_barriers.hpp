#pragma once

#include <tenure/detail/barriers.hpp>

// The barriers of a compressed Ref, whose word is narrow:
//
//     31                     1 0
//     | address bits 33 to 3 | unlogged |
//
// The heap lies inside one aligned cage of 16 GB, which gives the address its other bits. No object
// is at the cage's start, so that is null. Such a word has no epoch that could go stale, and on a
// stack or in a register it pins its target. Memory orders pair as in barriers.hpp.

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

TENURE_SLOW void* load_slow(NarrowWord* slot) noexcept;
TENURE_SLOW void initialise_slow(NarrowWord* slot, const void* value) noexcept;
TENURE_API void store_slow(NarrowWord* slot, const void* value) noexcept;
TENURE_API void* swap_slow(NarrowWord* slot, const void* const* expected,
                           const void* desired) noexcept;

TENURE_INLINE NarrowWord narrow_word_of(const void* value) noexcept {
    return static_cast<NarrowWord>(reinterpret_cast<std::uintptr_t>(value) >> 2);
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

/// The load mask is either clear or armed.
TENURE_INLINE bool is_thread_wanted() noexcept { return read_field(own_block().load_bad) != 0; }

TENURE_INLINE bool may_overwrite(NarrowWord word) noexcept {
    return ((word & narrow_unlogged) | read_field(own_block().load_bad)) == 0;
}

template <int Order = __ATOMIC_ACQUIRE>
TENURE_INLINE void* load(NarrowWord* slot) noexcept {
    if (__builtin_expect(is_thread_wanted(), 0)) {
        return load_slow(slot);
    }
    return pointer_in(__atomic_load_n(slot, Order));
}

TENURE_INLINE void initialise(NarrowWord* slot, const void* value) noexcept {
    if (__builtin_expect(is_thread_wanted(), 0)) {
        initialise_slow(slot, value);
    } else {
        __atomic_store_n(slot, narrow_word_of(value), __ATOMIC_RELEASE);
    }
}

TENURE_INLINE void initialise_null(NarrowWord* slot) noexcept {
    __atomic_store_n(slot, 0, __ATOMIC_RELEASE);
}

TENURE_INLINE void store(NarrowWord* slot, const void* value) noexcept {
    {
        const Uninterrupted scope;
        if (__builtin_expect(may_overwrite(__atomic_load_n(slot, __ATOMIC_ACQUIRE)), 1)) {
            __atomic_store_n(slot, narrow_word_of(value), __ATOMIC_RELEASE);
            return;
        }
    }
    store_slow(slot, value);
}

TENURE_INLINE void* swap(NarrowWord* slot, const void* const* expected,
                         const void* desired) noexcept {
    {
        const Uninterrupted scope;
        NarrowWord old = __atomic_load_n(slot, __ATOMIC_SEQ_CST);
        while (may_overwrite(old)) {
            if ((expected != nullptr && pointer_in(old) != *expected) ||
                __atomic_compare_exchange_n(slot, &old, narrow_word_of(desired), true,
                                            __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
                return pointer_in(old);
            }
        }
    }
    return swap_slow(slot, expected, desired);
}

} // namespace tenure::detail
