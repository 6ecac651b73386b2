#pragma once

#include "config/config.hpp"
#include "os/address.hpp"
#include "os/clock.hpp"

namespace tenure::detail {

/// Decides, for every collector, the size that the heap should stay within: its live data plus some
/// *headroom*. Passing that goal is no failure, as passing -Xmx is. It reads no clock.
///
/// The most headroom is in proportion to the live data, as with Go's GOGC. In a small heap it
/// follows the square root instead, after Kirisame, Shenoy and Panchekha, "Optimal Heap Limits for
/// Reducing Browser Memory Use" (OOPSLA 2022). A program whose collections take less time than
/// GCTimeRatio allows gets only a part of it.
class HeapGoal {
public:
    /// A stretch of the program's run.
    struct Period {
        Duration elapsed{};
        Duration collecting{}; ///< in pauses, or in cycles beside the program
        std::uint64_t allocated_bytes = 0;

        Period& operator+=(const Period& more);
    };

    struct OldCollection {
        std::size_t live_bytes = 0;
        /// The live data, plus what waits for a destructor or was promoted during the marking.
        std::size_t kept_bytes = 0;
        Duration took{};
        bool was_requested = false; ///< so its cost says nothing about the heap's size
    };

    explicit HeapGoal(const Config& config) : config_{config} {}

    /// Each young collection ends a period.
    void add(const Period& period);
    void after_old(const OldCollection& collection);

    /// After a young collection, with what it has left in the nursery and in the rest of the heap.
    void note_survivors(std::size_t in_nursery, std::size_t elsewhere);

    [[nodiscard]] std::size_t bytes() const;
    [[nodiscard]] const OldCollection& last_old() const { return last_old_; }

    /// What the goal would be for the busiest program, and without SoftMaxHeapSize.
    [[nodiscard]] std::size_t most_bytes() const { return with_headroom(most_headroom()); }
    [[nodiscard]] std::size_t most_headroom() const;

    /// The part of the goal that is for young objects which only dead ones with destructors keep.
    [[nodiscard]] std::size_t room_for_the_dying() const { return 3 * nursery_bytes_; }

    /// How much memory stays committed. It is a little over the goal, so that the regions which
    /// are only partly used are not given back and faulted in again at every collection.
    [[nodiscard]] std::size_t committed_bytes() const;

    /// Whether to collect the old generation although it has room. Old data can die while nothing
    /// is promoted, and only such a *review* then finds that the heap can shrink.
    [[nodiscard]] bool wants_review() const;

private:
    [[nodiscard]] std::size_t least_bytes() const;
    [[nodiscard]] std::size_t with_headroom(std::size_t headroom) const;

    /// The time that `period` spent collecting, over the time that GCTimeRatio allows.
    [[nodiscard]] double load_in(const Period& period) const;
    void adapt_to(double load);

    const Config& config_;
    OldCollection last_old_;
    std::size_t recent_live_bytes_ = 0; ///< falls more slowly than the live data
    std::size_t nursery_bytes_ = 0;     ///< likewise
    double headroom_share_ = 1;         ///< of most_headroom()
    unsigned review_patience_ = 1;      ///< doubles with each review that frees little
    Period since_old_;
    Period lately_;
};

} // namespace tenure::detail
