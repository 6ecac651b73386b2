#include "object/identity.hpp"

#include <atomic>

namespace tenure::detail {
namespace {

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

std::uint32_t identity_of(Object object) {
    Header header = object.header();
    while (header.hash() == 0) {
        const Header hashed{header.bits | std::uint64_t{next_identity()} << Header::hash_shift};
        if (object.replace_header(header, hashed)) {
            header = hashed;
        }
    }
    return header.hash();
}

} // namespace tenure::detail
