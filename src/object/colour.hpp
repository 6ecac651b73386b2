#pragma once

#include "os/address.hpp"

#include <tenure/detail/thread_block.hpp>

#include <type_traits>

// A reference word:
//
//     63     16 15    12   11   10   9  8    7  6    5  4    3       2          1          0
//     | address | unused | lent | old  | young | old   | young | unlogged | present | immediate |
//                               | mark | mark  | remap | remap |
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

/// Only in a Root, whose target belongs to a scope. Every read of it takes the slow path.
inline constexpr Word lent = 1 << 11;

/// Passes every load barrier and no store barrier, in any epoch.
inline constexpr Word armed = present_bit | unlogged;
} // namespace colour

/// One thread's view of the colours: the bits that send a load or a store to the slow path, and the
/// colour that its stores write.
struct Masks {
    Word load_bad = 0;
    Word store_bad = colour::unlogged;
    Word good = present_bit;
};

// Three types keep apart what would otherwise all be 64-bit numbers:
//
//   ColouredWord  what a slot holds
//   StaleAddress  the address in such a word, from which a concurrent collector may have moved
//                 the object
//   Address       where an object is now, which may be read and written (also as an Object)

/// It becomes an Address through its region's forwarding table, or because there is none.
class StaleAddress {
public:
    explicit constexpr StaleAddress(Address address) : address_{address} {}

    /// The key for a forwarding table. The memory there may have been reused.
    [[nodiscard]] constexpr std::size_t key() const { return address_; }

    /// For when no forwarding table covers it, so that the object has not moved.
    [[nodiscard]] constexpr Address unmoved() const { return address_; }

private:
    Address address_;
};

class ColouredWord {
public:
    /// All zeros: a cleared word of a cell.
    constexpr ColouredWord() = default;
    explicit constexpr ColouredWord(Word bits) : bits_{bits} {}
    constexpr ColouredWord(Address target, Word colour) : bits_{target << colour_bits | colour} {}

    [[nodiscard]] constexpr Word bits() const { return bits_; }
    [[nodiscard]] constexpr Word colour() const { return bits_ & ((Word{1} << colour_bits) - 1); }
    [[nodiscard]] constexpr bool has_any(Word mask) const { return (bits_ & mask) != 0; }
    [[nodiscard]] constexpr bool is_immediate() const { return has_any(immediate_bit); }
    [[nodiscard]] constexpr bool is_cleared() const { return bits_ == 0; }

    /// Neither null nor an immediate.
    [[nodiscard]] constexpr bool has_target() const { return good_target() != 0; }

    /// A null that nothing has stored or armed. The C API leaves new slots as zeros.
    [[nodiscard]] constexpr bool is_first_null() const { return !has_any(~null_word); }

    /// For a word that has a target.
    [[nodiscard]] constexpr StaleAddress stale_target() const {
        return StaleAddress{bits_ >> colour_bits};
    }

    /// For a word with no stale remap bit, which is every word where objects move only in pauses.
    /// 0 for a null or an immediate.
    [[nodiscard]] constexpr Address good_target() const {
        return is_immediate() ? 0 : bits_ >> colour_bits;
    }

    friend constexpr bool operator==(ColouredWord, ColouredWord) = default;

private:
    Word bits_ = 0;
};

static_assert(!std::is_convertible_v<ColouredWord, Address> &&
              !std::is_convertible_v<Address, ColouredWord> &&
              !std::is_convertible_v<StaleAddress, Address> &&
              !std::is_convertible_v<Address, StaleAddress>);

} // namespace tenure::detail
