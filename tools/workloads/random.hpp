#pragma once

#include <cstdint>

namespace workloads {

/// SplitMix64's finaliser: every bit of the result depends on every bit of `value`.
constexpr std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31U);
}

/// Adds `value` to a checksum that depends on the order of its values.
constexpr std::uint64_t fold(std::uint64_t checksum, std::uint64_t value) {
    return mix(checksum + value);
}

/// SplitMix64. The standard distributions differ between libraries, and Java must draw the same.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_{mix(seed + 1)} {}

    std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15U); }

    unsigned below(unsigned bound) { return static_cast<unsigned>((next() >> 32U) * bound >> 32U); }

private:
    std::uint64_t state_;
};

} // namespace workloads
