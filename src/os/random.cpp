#include "os/random.hpp"

#include "os/address.hpp"
#include "os/clock.hpp"

#include <bit>
#include <sys/random.h>

namespace tenure::detail::os {

std::uint64_t random_word() {
    std::uint64_t word = 0;
    if (getrandom(&word, sizeof word, GRND_NONBLOCK) == sizeof word) {
        return word;
    }
    return static_cast<std::uint64_t>(Clock::now().time_since_epoch().count()) ^
           std::rotl(address_of(&word), 24);
}

} // namespace tenure::detail::os
