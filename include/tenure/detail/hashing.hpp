#pragma once

#include <tenure/detail/thread_block.hpp>

#include <string_view>

namespace tenure::detail {

struct SipKey {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
};

/// SipHash-1-3, by Aumasson and Bernstein. `bytes` may be in a managed object.
TENURE_API std::uint64_t sip_hash(SipKey key, std::string_view bytes) noexcept;

/// sip_hash() under a key that is drawn at random once in each process.
TENURE_API std::uint64_t hash_bytes(std::string_view bytes) noexcept;

/// An unpredictable number, different at each call.
TENURE_API std::uint64_t fresh_seed() noexcept;

/// SplitMix64's output function: one-to-one, and each bit of the result depends on every input bit.
constexpr std::uint64_t mix(std::uint64_t value) noexcept {
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return value ^ value >> 31;
}

} // namespace tenure::detail
