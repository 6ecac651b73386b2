#pragma once

#include <tenure/detail/thread_block.hpp>

// The inline barriers, the same for every collector.
//
// Slots are written with release and read with acquire. The pair publishes an object's bytes to
// whoever finds it through the slot, above all the copy that a concurrent collector has just made.

namespace tenure::detail {

TENURE_SLOW void* load_slow(Word* slot) noexcept;
TENURE_SLOW void initialise_slow(Word* slot, const void* value) noexcept;
TENURE_API void store_slow(Word* slot, const void* value) noexcept;

// The same for a slot that may hold an immediate. `bits` is one, or a plain pointer.
TENURE_SLOW Word load_value_slow(Word* slot) noexcept;
TENURE_API void store_value_slow(Word* slot, Word bits) noexcept;

/// Stores `desired` if the slot refers to `*expected`, or if `expected` is null. Returns what the
/// slot referred to.
TENURE_API void* swap_slow(Word* slot, const void* const* expected, const void* desired) noexcept;

TENURE_INLINE void* pointer_in(Word word) noexcept {
    return reinterpret_cast<void*>(word >> colour_bits);
}

TENURE_INLINE Word with_good_colour(const void* value) noexcept {
    return reinterpret_cast<Word>(value) << colour_bits | read_field(own_block().good);
}

/// Needs no Uninterrupted: the slot is read before the mask, and a thread that was stopped in
/// between finds its masks still armed.
template <int Order = __ATOMIC_ACQUIRE>
TENURE_INLINE void* load(Word* slot) noexcept {
    const Word word = __atomic_load_n(slot, Order);
    if (__builtin_expect((word & read_field(own_block().load_bad)) != 0, 0)) {
        return load_slow(slot);
    }
    return pointer_in(word);
}

/// The first write to a slot, whose old bytes mean nothing.
TENURE_INLINE void initialise(Word* slot, const void* value) noexcept {
    {
        const Uninterrupted scope;
        const Word word = with_good_colour(value);
        if (__builtin_expect((word & read_field(own_block().load_bad)) == 0, 1)) {
            __atomic_store_n(slot, word, __ATOMIC_RELEASE);
            return;
        }
    }
    initialise_slow(slot, value);
}

TENURE_INLINE void initialise_null(Word* slot) noexcept {
    __atomic_store_n(slot, null_word, __ATOMIC_RELEASE);
}

TENURE_INLINE void store(Word* slot, const void* value) noexcept {
    {
        const Uninterrupted scope;
        const Word old = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (__builtin_expect((old & read_field(own_block().store_bad)) == 0, 1)) {
            __atomic_store_n(slot, with_good_colour(value), __ATOMIC_RELEASE);
            return;
        }
    }
    store_slow(slot, value);
}

TENURE_INLINE Word load_value(Word* slot) noexcept {
    const Word word = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (is_immediate(word)) {
        return word;
    }
    if (__builtin_expect((word & read_field(own_block().load_bad)) != 0, 0)) {
        return load_value_slow(slot);
    }
    return word >> colour_bits;
}

/// An immediate cannot say whether its slot is remembered, so a reference replaces it slowly.
TENURE_INLINE void store_value(Word* slot, Word bits) noexcept {
    {
        const Uninterrupted scope;
        const Word old = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (__builtin_expect(is_immediate(old) ? is_immediate(bits)
                                               : (old & read_field(own_block().store_bad)) == 0,
                             1)) {
            const Word word =
                is_immediate(bits) ? bits : with_good_colour(reinterpret_cast<void*>(bits));
            __atomic_store_n(slot, word, __ATOMIC_RELEASE);
            return;
        }
    }
    store_value_slow(slot, bits);
}

/// The inline half of swap_slow(), with the same contract.
TENURE_INLINE void* swap(Word* slot, const void* const* expected, const void* desired) noexcept {
    {
        const Uninterrupted scope;
        Word old = __atomic_load_n(slot, __ATOMIC_SEQ_CST);
        while ((old & read_field(own_block().store_bad)) == 0) {
            if ((expected != nullptr && pointer_in(old) != *expected) ||
                __atomic_compare_exchange_n(slot, &old, with_good_colour(desired), true,
                                            __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
                return pointer_in(old);
            }
        }
    }
    return swap_slow(slot, expected, desired);
}

} // namespace tenure::detail
