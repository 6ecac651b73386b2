#include "os/random.hpp"

#include <tenure/detail/hashing.hpp>
#include <tenure/detail/stack_pin.hpp>

#include <bit>
#include <cstring>

namespace tenure::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "SipHash reads little-endian words");

/// The state's names and constants are those of the algorithm's paper.
class SipState {
public:
    explicit SipState(SipKey key)
        : v0_{key.low ^ 0x736F6D6570736575}, v1_{key.high ^ 0x646F72616E646F6D},
          v2_{key.low ^ 0x6C7967656E657261}, v3_{key.high ^ 0x7465646279746573} {}

    TENURE_INLINE void absorb(std::uint64_t word) {
        v3_ ^= word;
        round();
        v0_ ^= word;
    }

    TENURE_INLINE std::uint64_t finish() {
        v2_ ^= 0xFF;
        round();
        round();
        round();
        return v0_ ^ v1_ ^ v2_ ^ v3_;
    }

private:
    TENURE_INLINE void round() {
        v0_ += v1_;
        v2_ += v3_;
        v1_ = std::rotl(v1_, 13) ^ v0_;
        v3_ = std::rotl(v3_, 16) ^ v2_;
        v0_ = std::rotl(v0_, 32) + v3_;
        v2_ += v1_;
        v1_ = std::rotl(v1_, 17) ^ v2_;
        v3_ = std::rotl(v3_, 21) ^ v0_;
        v2_ = std::rotl(v2_, 32);
    }

    std::uint64_t v0_, v1_, v2_, v3_;
};

template <class Unit>
std::uint64_t read_unit(const char* bytes) {
    Unit unit = 0;
    std::memcpy(&unit, bytes, sizeof unit);
    return unit;
}

/// The bytes after the last whole word. Reads that overlap take the place of a loop.
TENURE_INLINE std::uint64_t read_remainder(const char* bytes, std::size_t size) {
    if (size >= 8) {
        return read_unit<std::uint64_t>(bytes + size - 8) >> 8 >> (56 - size % 8 * 8);
    }
    if (size >= 4) {
        return read_unit<std::uint32_t>(bytes) | read_unit<std::uint32_t>(bytes + size - 4)
                                                     << (size - 4) * 8;
    }
    const auto byte = [&](std::size_t at) { return read_unit<std::uint8_t>(bytes + at) << at * 8; };
    return size == 0 ? 0 : byte(0) | byte(size / 2) | byte(size - 1);
}

SipKey random_key() { return {os::random_word(), os::random_word()}; }

} // namespace

std::uint64_t sip_hash(SipKey key, std::string_view bytes) noexcept {
    const StackPin pin{bytes.data()};
    SipState state{key};
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
        state.absorb(read_unit<std::uint64_t>(bytes.data() + at));
    }
    state.absorb(read_remainder(bytes.data(), bytes.size()) | std::uint64_t{bytes.size()} << 56);
    return state.finish();
}

std::uint64_t hash_bytes(std::string_view bytes) noexcept {
    static const SipKey key = random_key();
    return sip_hash(key, bytes);
}

std::uint64_t fresh_seed() noexcept {
    // A count for each thread, told apart by its address, so that threads share no cache line.
    static const SipKey key = random_key();
    static thread_local std::uint64_t count = 0;
    SipState state{key};
    state.absorb(reinterpret_cast<std::uintptr_t>(&count));
    state.absorb(++count);
    return state.finish();
}

} // namespace tenure::detail
