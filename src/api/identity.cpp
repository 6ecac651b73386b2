#include "object/object.hpp"

#include <tenure/identity.hpp>

namespace tenure {
namespace {

/// 2^64 divided by the golden ratio: multiplying by it spreads neighbouring numbers far apart.
constexpr std::uint64_t spread = 0x9E3779B97F4A7C15;

/// Numbers are taken in batches, so that threads seldom share a cache line. Never returns 0.
std::uint32_t next_identity() {
    constexpr std::uint32_t batch = 1024;
    static std::atomic<std::uint32_t> next_batch{0};
    static thread_local std::uint32_t next = 0;
    if (next % batch == 0) {
        next = next_batch.fetch_add(batch) + 1;
    }
    return next++;
}

} // namespace

std::size_t identity_hash(const void* object) noexcept {
    using detail::Header;
    if (object == nullptr) {
        return 0;
    }
    // The caller's pointer pins the object, so no collector is copying this header.
    const detail::Object target{detail::address_of(object)};
    Header header = target.header();
    while (header.hash() == 0) {
        const Header hashed{header.bits | std::uint64_t{next_identity()} << Header::hash_shift};
        if (target.replace_header(header, hashed)) {
            header = hashed;
        }
    }
    std::uint64_t hash = header.hash() * spread;
    hash = (hash ^ hash >> 32) * spread;
    return hash ^ hash >> 32;
}

} // namespace tenure
