#pragma once

#include "spaces/atomic_bits.hpp"

#include <optional>

namespace tenure::detail {

/// The regions that may be claimed. A claim is one compare-and-swap on a bitmap, so a thread that
/// stalls keeps from the others only the regions that it has claimed.
class FreeRegions {
public:
    explicit FreeRegions(std::size_t count);

    /// The lowest region that is also in `preferred`, or else the lowest.
    [[nodiscard]] std::optional<std::size_t> claim_one(const AtomicBits& preferred);

    /// The first region of the lowest run of this length.
    [[nodiscard]] std::optional<std::size_t> claim_run(std::size_t length);
    [[nodiscard]] std::optional<std::size_t> find_run(std::size_t length) const;

    /// Claims all of [first, end), or none.
    [[nodiscard]] bool claim(std::size_t first, std::size_t end) {
        return free_.clear_if_all_set(first, end);
    }
    void put_back(std::size_t first, std::size_t end) { free_.set(first, end); }

    /// One more than the highest region that is claimed.
    [[nodiscard]] std::size_t end_of_claimed() const;

private:
    AtomicBits free_;
};

} // namespace tenure::detail
