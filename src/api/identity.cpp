#include "barriers/object_start.hpp"
#include "monitors/bias.hpp"
#include "os/fatal.hpp"

#include <tenure/detail/stack_pin.hpp>
#include <tenure/identity.hpp>

namespace tenure {

std::size_t identity_hash(const void* object) noexcept {
    if (object == nullptr) {
        return 0;
    }
    const detail::StackPin pin{object};
    const detail::Object whole = detail::object_around(object);
    if (!whole) {
        detail::fatal("identity_hash() was given %p, which is in no managed object", object);
    }
    // 2^64 divided by the golden ratio: multiplying by it spreads neighbouring numbers far apart.
    constexpr std::uint64_t spread = 0x9E3779B97F4A7C15;
    std::uint64_t hash = detail::identity_of(whole) * spread;
    hash = (hash ^ hash >> 32) * spread;
    return hash ^ hash >> 32;
}

} // namespace tenure
