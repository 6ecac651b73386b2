#pragma once

#include "native/short_lock.hpp"
#include "os/address.hpp"

#include <array>

namespace tenure::detail {

/// The latest objects that threads have read from Roots and cells which another thread's scope had
/// lent. The reader cannot tell whose they are, so each scope that has lent any looks here.
///
/// Whoever holds the lock cannot be stopped, and waits for nothing.
class Sightings {
public:
    /// It needs no lock.
    [[nodiscard]] std::uint64_t count() const { return count_; }

    void add(Address object) {
        latest_[count_ % latest_.size()] = object;
        ++count_;
    }

    /// Whether the list still has all that were added since count() returned `since`.
    [[nodiscard]] bool reaches_back_to(std::uint64_t since) const {
        return count_ - since <= latest_.size();
    }

    template <class Predicate>
    [[nodiscard]] bool any_since(std::uint64_t since, Predicate matches) const {
        while (since != count_ && !matches(latest_[since % latest_.size()])) {
            ++since;
        }
        return since != count_;
    }

    ShortLock lock;
    std::atomic<std::uint32_t> lenders{0}; ///< the threads that have had scopes

private:
    std::atomic<std::uint64_t> count_{0};
    std::array<Address, 256> latest_{};
};

} // namespace tenure::detail
