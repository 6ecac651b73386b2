#include "object/identity.hpp"

#include <tenure/detail/inline_locks.hpp>

#include <atomic>

namespace tenure::detail {

// Numbers are taken in batches, so that threads seldom share a cache line.
std::uint32_t next_identity() {
    constexpr std::uint32_t batch = 1024;
    static_assert(first_bias_key % batch == 0);
    static std::atomic<std::uint32_t> next_batch{0};
    static thread_local std::uint32_t next = 0;
    if (next % batch == 0) {
        do {
            next = next_batch.fetch_add(batch) + 1;
        } while (next >= first_bias_key);
    }
    return next++;
}

} // namespace tenure::detail
