#pragma once

#include "os/address.hpp"
#include "os/clock.hpp"

#include <cstdint>

namespace tenure::detail {

/// Decides when to collect for malloc memory that objects with destructors or finalizers, "owners"
/// here, have not declared. All that it sees is the process's resident memory outside the heap.
///
/// A collection is due when that has grown by an allowance, which is proportional to it, so real
/// growth costs few collections. That alone would not bound garbage: most mallocs keep freed memory
/// resident, so each round would fill what the last one freed and then grow by the allowance again.
/// So after growth, the policy *holds*: it collects whenever half as many owners have been made as
/// led to the growth. If memory grows all the same, the growth is real and the hold ends. If it
/// does not, the policy *probes* after some rounds whether the owners are still that large, by
/// letting memory grow a little. Each probe that ends in growth doubles the next hold.
class ResidentPolicy {
public:
    static constexpr std::int64_t least_allowance = 64 * mib;

    struct Reading {
        std::int64_t native_bytes = 0; ///< only its changes matter
        std::uint64_t owners = 0;      ///< made since the heap began
        std::uint64_t old_collections = 0;
        std::size_t old_bytes = 0;
        Instant time{};
    };

    explicit ResidentPolicy(const Reading& first);

    /// If it returns true, the caller collects, and calls settled() before it asks again.
    [[nodiscard]] bool is_due(const Reading& reading);

    /// Once the collection's destructors have run. `found_dead`: there were some.
    void settled(const Reading& reading, bool found_dead);

    /// The growth that pays for a collection, whose cost grows with the old generation.
    [[nodiscard]] std::int64_t allowance(const Reading& reading) const;

    /// The count of owners at which to ask again, even if no time has passed.
    [[nodiscard]] std::uint64_t owner_limit() const {
        return rounds_left_ == 0 ? UINT64_MAX : round_start_.owners + owners_per_round_;
    }

private:
    static constexpr std::int64_t probing_slack = 4 * mib;
    static constexpr std::int64_t widest_slack = INT64_MAX / 16;
    static constexpr std::uint64_t shortest_hold = 4;

    void begin_hold(const Reading& reading);
    [[nodiscard]] bool continues_hold(const Reading& reading, std::int64_t slack);
    void begin_probe();
    void distrust_holds();

    Reading round_start_; ///< at the last old collection
    bool grew_ = false;   ///< whether growth caused this policy's last collection
    std::int64_t high_;   ///< the peak around the last collection that growth caused
    std::int64_t low_;    ///< the least memory since that collection
    /// The growth beyond `high_` that is tolerated, where that is less than the allowance.
    std::int64_t slack_ = widest_slack;
    bool probing_ = false;
    std::uint64_t hold_rounds_ = shortest_hold;
    std::uint64_t rounds_left_ = 0;
    std::uint64_t owners_per_round_ = 0;
    Duration shortest_round_{};
};

} // namespace tenure::detail
