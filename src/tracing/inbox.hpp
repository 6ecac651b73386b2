#pragma once

#include "os/mapped_vector.hpp"

#include <mutex>

namespace tenure::detail {

/// Addresses that any thread may add to, and one thread takes. The lock is held only for a short
/// copy or a swap, because a mutator's barrier may be waiting for it.
class Inbox {
public:
    /// Address space for `expected` entries spares it the copying that growth takes.
    explicit Inbox(std::size_t expected) {
        filling_.reserve(expected);
        taken_.reserve(expected);
    }

    void add(std::span<const Address> addresses) {
        const std::lock_guard lock{lock_};
        filling_.append(addresses);
    }

    [[nodiscard]] bool empty() {
        const std::lock_guard lock{lock_};
        return filling_.empty();
    }

    void move_to(MappedVector<Address>& destination) {
        {
            const std::lock_guard lock{lock_};
            filling_.swap(taken_);
        }
        if (!taken_.empty()) {
            destination.append(taken_);
            taken_.reset();
        }
    }

private:
    std::mutex lock_;
    MappedVector<Address> filling_;
    MappedVector<Address> taken_;
};

} // namespace tenure::detail
