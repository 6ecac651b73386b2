#pragma once

#include "os/address.hpp"

#include <tenure/detail/thread_block.hpp>

// A reference word:
//
//     63     16 15  11    10 9     8 7      6 5      4 3        2         1         0
//     | address | unused | old   | young | old    | young  | unlogged | present | immediate |
//                        | mark  | mark  | remap  | remap  |
//
// A barrier takes its slow path if the word has any bit of the thread's mask. `unlogged` makes the
// first store to an old object's slot do so. Each pair of bits names one of two alternating epochs,
// and the mask holds the other; a word with neither bit of a pair does not depend on it. A word
// with bit 0 set is an integer, to which none of this applies.

namespace tenure::detail {

namespace colour {
inline constexpr Word unlogged = 1 << 2;
inline constexpr Word young_remap = 3 << 3;
inline constexpr Word old_remap = 3 << 5;
inline constexpr Word young_mark = 3 << 7;
inline constexpr Word old_mark = 3 << 9;

/// Passes every load barrier and no store barrier, in any epoch.
inline constexpr Word armed = present_bit | unlogged;
} // namespace colour

/// One thread's view of the colours.
struct Masks {
    Word load_bad = 0;
    Word store_bad = colour::unlogged;
    Word good = present_bit;
};

/// 0 for an immediate.
inline Address target_of(Word word) { return is_immediate(word) ? 0 : word >> colour_bits; }
/// A null that nothing has stored or armed. The C API leaves new slots as zeros.
inline bool is_first_null(Word word) { return (word & ~null_word) == 0; }

inline Word colour_of(Word word) { return word & ((Word{1} << colour_bits) - 1); }
inline Word coloured(Address target, Word colour) { return target << colour_bits | colour; }

} // namespace tenure::detail
