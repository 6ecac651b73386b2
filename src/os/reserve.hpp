#pragma once

#include "os/address.hpp"

namespace tenure::detail::os {

/// Address space that the process sets aside while it has a heap. A collection cannot fail half
/// way, so when the system refuses it memory, it finishes on this.
class Reserve {
public:
    static constexpr std::size_t bytes = 32 * mib;

    /// Throws std::system_error.
    Reserve();
    ~Reserve();
    Reserve(const Reserve&) = delete;
    Reserve& operator=(const Reserve&) = delete;

    /// Restores the reserve to its full size, if it has been drawn on and the system allows.
    static void refill();
};

/// For places that cannot throw, such as a pause. If the system refuses, it warns and draws on the
/// reserve. If that is not enough it ends the process. Both messages name `purpose`.
Address map_or_die(std::size_t bytes, const char* purpose);

} // namespace tenure::detail::os
