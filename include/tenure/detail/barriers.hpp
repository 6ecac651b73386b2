#pragma once

#include <tenure/detail/words.hpp>

// The inline barriers, the same for every collector and for a slot of either width `W`.
//
// Slots are written with release and read with acquire. The pair publishes an object's bytes to
// whoever finds it through the slot, above all the copy that a concurrent collector has just made.

namespace tenure::detail {

TENURE_SLOW void* load_slow(Word* slot) noexcept;
TENURE_SLOW void* load_slow(NarrowWord* slot) noexcept;
TENURE_SLOW void initialise_slow(Word* slot, const void* value) noexcept;
TENURE_SLOW void initialise_slow(NarrowWord* slot, const void* value) noexcept;
TENURE_API void store_slow(Word* slot, const void* value) noexcept;
TENURE_API void store_slow(NarrowWord* slot, const void* value) noexcept;

/// Stores `desired` if the slot refers to `*expected`, or if `expected` is null. Returns what the
/// slot referred to.
TENURE_API void* swap_slow(Word* slot, const void* const* expected, const void* desired) noexcept;
TENURE_API void* swap_slow(NarrowWord* slot, const void* const* expected,
                           const void* desired) noexcept;

// For a slot that may hold an immediate, which is always wide. `bits` is one, or a plain pointer.
TENURE_SLOW Word load_value_slow(Word* slot) noexcept;
TENURE_SLOW void initialise_immediate_slow(Word* slot, Word bits) noexcept;
TENURE_API void store_value_slow(Word* slot, Word bits) noexcept;

/// Needs no Uninterrupted: the slot is read before the mask, and a thread that was stopped in
/// between finds its masks still tripped.
template <int Order = __ATOMIC_ACQUIRE, class W>
TENURE_INLINE void* load(W* slot) noexcept {
    const W word = __atomic_load_n(slot, Order);
    if (__builtin_expect(!Width<W>::may_load(word), 0)) {
        return load_slow(slot);
    }
    return pointer_in(word);
}

/// The first write to a slot, whose old bytes mean nothing.
template <class W>
TENURE_INLINE void initialise(W* slot, const void* value) noexcept {
    {
        [[maybe_unused]] const typename Width<W>::WhileEncoding scope{};
        const W word = Width<W>::encode(value);
        if (__builtin_expect(Width<W>::may_initialise(word), 1)) {
            __atomic_store_n(slot, word, __ATOMIC_RELEASE);
            return;
        }
    }
    initialise_slow(slot, value);
}

template <class W>
TENURE_INLINE void initialise_null(W* slot) noexcept {
    __atomic_store_n(slot, Width<W>::null, __ATOMIC_RELEASE);
}

template <class W>
TENURE_INLINE void store(W* slot, const void* value) noexcept {
    {
        const Uninterrupted scope;
        const W old = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (__builtin_expect(Width<W>::may_overwrite(old), 1)) {
            __atomic_store_n(slot, Width<W>::encode(value), __ATOMIC_RELEASE);
            return;
        }
    }
    store_slow(slot, value);
}

/// The inline half of swap_slow(), with the same contract.
template <class W>
TENURE_INLINE void* swap(W* slot, const void* const* expected, const void* desired) noexcept {
    {
        const Uninterrupted scope;
        W old = __atomic_load_n(slot, __ATOMIC_SEQ_CST);
        while (Width<W>::may_overwrite(old)) {
            if ((expected != nullptr && pointer_in(old) != *expected) ||
                __atomic_compare_exchange_n(slot, &old, Width<W>::encode(desired), true,
                                            __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
                return pointer_in(old);
            }
        }
    }
    return swap_slow(slot, expected, desired);
}

TENURE_INLINE Word load_value(Word* slot) noexcept {
    const Word word = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (is_immediate(word)) {
        return word;
    }
    if (__builtin_expect(!Width<Word>::may_load(word), 0)) {
        return load_value_slow(slot);
    }
    return word >> colour_bits;
}

/// A thread with tripped masks may have woken in a pause, which would overwrite the blank slot.
TENURE_INLINE void initialise_immediate(Word* slot, Word bits) noexcept {
    if (__builtin_expect(read_field(own_block().load_bad) == tripped_mask, 0)) {
        initialise_immediate_slow(slot, bits);
    } else {
        // Relaxed pairs with nothing: an integer publishes no other data.
        __atomic_store_n(slot, bits, __ATOMIC_RELAXED);
    }
}

/// An immediate cannot say whether its slot is remembered, so a reference replaces it slowly.
TENURE_INLINE void store_value(Word* slot, Word bits) noexcept {
    {
        const Uninterrupted scope;
        const Word old = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (__builtin_expect(
                is_immediate(old) ? is_immediate(bits) : Width<Word>::may_overwrite(old), 1)) {
            const Word word =
                is_immediate(bits) ? bits : with_good_colour(reinterpret_cast<void*>(bits));
            __atomic_store_n(slot, word, __ATOMIC_RELEASE);
            return;
        }
    }
    store_value_slow(slot, bits);
}

} // namespace tenure::detail
