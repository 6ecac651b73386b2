#pragma once

#include "heap/collector_policy.hpp"

#include <atomic>

namespace tenure::detail {

/// The spaces of a collector that moves objects only in pauses, and how much the program may take
/// from them before the next one.
///
/// The allowances are set under the pause lock. Any thread may read them.
class Generations final : public Allocator {
public:
    explicit Generations(HeapMemory& memory)
        : eden{memory, RegionKind::eden}, survivor{memory, RegionKind::survivor},
          old{memory, RegionKind::old, Space::min_hole_bytes, kib}, nursery{memory,
                                                                            RegionKind::nursery,
                                                                            Space::min_hole_bytes,
                                                                            least_nursery_hole},
          fixed{memory, RegionKind::fixed}, regions_{memory.regions}, in_place_{memory.in_place} {}

    Space& space_for(HeapThread& thread, RegionKind kind) override;
    Span take(Space& space, std::size_t least, std::size_t wanted) override;
    Object take_humongous(HeapThread& thread, std::size_t bytes) override;
    [[nodiscard]] std::size_t eden_bytes() const override { return eden_bytes_; }

    /// Whether there is memory for the request, whatever the allowances. If there is none, it first
    /// releases the pages that hold no object. For a pause.
    [[nodiscard]] bool can_satisfy(const Request& request);

    /// Eden ends after `bytes`, or where the free memory would no longer hold `survival_rate` of
    /// it.
    void open_eden(std::size_t bytes, double survival_rate);

    /// Has eden leave `bytes` free, besides the room for its own survivors.
    void keep_from_eden(std::size_t bytes) { kept_from_eden_ = bytes; }

    /// No object is born old beyond this size of the old generation without a collection.
    void limit_old(std::size_t bytes) { old_limit_ = bytes; }
    void raise_old_limit(std::size_t bytes) { raise_to(old_limit_, bytes); }

    /// In a pause: from here on, old objects are born in new regions, stamped with `epoch`.
    void restart_old(std::uint32_t epoch);

    /// After a collection has emptied eden.
    void recount();

    /// After a concurrent sweep.
    void recount_old() { old_bytes_ = regions_.usage().old; }

    [[nodiscard]] std::size_t eden_taken() const { return eden_taken_; }
    [[nodiscard]] bool is_nursery_spent() const {
        return nursery_taken_ >= in_place_.nursery_allowance();
    }
    [[nodiscard]] std::size_t old_bytes() const { return old_bytes_; }
    [[nodiscard]] std::size_t expected_survivors() const;

    /// What the old regions take, less the holes in them that can be refilled.
    [[nodiscard]] std::size_t old_occupancy(const Regions::Usage& usage) const {
        return minus_or_zero(usage.old_taken, old.hole_bytes() + fixed.hole_bytes());
    }

    /// What the heap holds besides this eden, with the room to copy the last survivors again.
    [[nodiscard]] std::size_t occupied_bytes() const;

    /// The memory that a young collection can copy into.
    [[nodiscard]] std::size_t room_for_copies() const {
        return regions_.free_bytes() + old.hole_bytes();
    }

    /// Whether that room is likely to hold the survivors of a young collection.
    [[nodiscard]] bool survivors_fit() const;

    /// How full eden is, from 0 to 1.
    [[nodiscard]] double eden_share() const;

    Space eden;
    Space survivor;
    Space old;
    Space nursery;
    Space fixed;

private:
    [[nodiscard]] bool has_room(const Request& request) const;
    bool charge_old(std::size_t bytes);
    void refund_old(std::size_t bytes);

    Regions& regions_;
    InPlacePromotion& in_place_;
    std::atomic<std::size_t> eden_bytes_{0};
    std::atomic<std::size_t> eden_taken_{0};
    std::atomic<std::size_t> nursery_taken_{0}; ///< part of `eden_taken_`
    std::atomic<std::size_t> kept_from_eden_{0};
    std::atomic<std::size_t> young_survivors_{0}; ///< what the last collection left to copy
    std::atomic<double> survival_rate_{0};
    std::atomic<std::size_t> old_bytes_{0}; ///< as last counted, plus what was born old since
    std::atomic<std::size_t> old_limit_{0};
    std::uint32_t humongous_birth_ = 0; ///< written in pauses
};

} // namespace tenure::detail
