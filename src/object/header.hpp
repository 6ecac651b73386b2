#pragma once

#include "os/address.hpp"

#include <tenure/detail/allocation.hpp>
#include <tenure/detail/object_start.hpp>

namespace tenure::detail {

/// The word before every object.
///
///     63            32 31  12 11     9       8          7         6      5   2    1        0
///     | identity hash | type | unused | finalizable | locked | inflated | age | kept | forwarded |
///
/// A forwarded header is the new address with bit 0 set, and `kept` marks an object that stays
/// where it is; both exist only inside a pause. The type field is an index into `layouts`, XORed
/// with `header_signature` so that data seldom looks like a header. A filler, which is unused
/// memory, has a type field of zeros, and its size, in words, as its hash. While a monitor is
/// biased, its object has no identity, and the hash field holds the key of a thread.
struct Header {
    static constexpr std::uint64_t forwarded_bit = 1;
    static constexpr std::uint64_t kept_bit = 2;
    static constexpr std::uint64_t inflated_bit = detail::inflated_bit;
    static constexpr std::uint64_t locked_bit = detail::locked_bit;
    static constexpr std::uint64_t finalizable_bit = detail::finalizable_bit;
    /// The object never moves again. Only one in a movable region is flagged as captured, and only
    /// one in no such region is finalizable, so the two share a bit.
    static constexpr std::uint64_t captured_bit = finalizable_bit;
    static constexpr unsigned age_shift = 2;
    static constexpr unsigned max_age = 15;
    static constexpr unsigned type_shift = 12;
    static constexpr unsigned hash_shift = identity_shift;
    /// What type() gives for a filler. No type has this index.
    static constexpr std::uint32_t filler_type = header_signature >> type_shift;

    std::uint64_t bits = 0;

    static Header of_type(std::uint32_t type) { return {(type << type_shift) ^ header_signature}; }
    static Header filler(std::size_t bytes) { return {bytes / word_bytes << hash_shift}; }
    static Header forwarding_to(Address object) { return {object | forwarded_bit}; }

    [[nodiscard]] std::uint32_t type() const {
        return (static_cast<std::uint32_t>(bits) ^ header_signature) >> type_shift;
    }
    [[nodiscard]] std::uint32_t hash() const {
        return static_cast<std::uint32_t>(bits >> hash_shift);
    }
    [[nodiscard]] Header with_hash(std::uint32_t hash) const {
        return {std::uint64_t{hash} << hash_shift | static_cast<std::uint32_t>(bits)};
    }
    [[nodiscard]] unsigned age() const { return (bits >> age_shift) & max_age; }
    [[nodiscard]] Header older() const {
        return {age() < max_age ? bits + (std::uint64_t{1} << age_shift) : bits};
    }

    [[nodiscard]] bool is_filler() const { return type() == filler_type; }
    [[nodiscard]] std::size_t filler_bytes() const { return std::size_t{hash()} * word_bytes; }

    [[nodiscard]] bool is_forwarded() const { return (bits & forwarded_bit) != 0; }
    [[nodiscard]] Address forwardee() const { return bits - forwarded_bit; }
    [[nodiscard]] bool is_kept() const { return (bits & kept_bit) != 0; }
    [[nodiscard]] bool is_finalizable() const { return (bits & finalizable_bit) != 0; }
    [[nodiscard]] bool is_captured() const { return (bits & captured_bit) != 0; }
    [[nodiscard]] bool is_locked() const { return (bits & locked_bit) != 0; }
    [[nodiscard]] bool is_biased() const { return hash() >= first_bias_key; }
};

static_assert(bias_group_of(1U << Header::type_shift) == 1);
static_assert(header_clear_bits == (Header::forwarded_bit | Header::kept_bit |
                                    ((1U << Header::type_shift) - 2 * Header::finalizable_bit)));

} // namespace tenure::detail
