#pragma once

#include "spaces/regions.hpp"

namespace tenure::detail {

class Space;

/// A smaller gap in the nursery is not worth a refill while there is memory to spare.
inline constexpr std::size_t least_nursery_hole = 256;

/// Decides when young objects that cannot move become old, and what is done with the gaps between
/// them.
///
/// Such objects are promoted by changing the kind of their region. Until then each young collection
/// marks them again, and new objects fill the gaps. From then on, only objects that are born old
/// can fill those, which is slower. So it is a choice between renting and buying: a region is
/// promoted once marking has cost more than the region is large.
///
/// A concurrent old cycle takes all young objects for roots. So a region is also promoted, however
/// sparse, once its survivors have lasted through the start of one: they may be garbage that only
/// dead old objects hold, and that holds those in turn.
class InPlacePromotion {
public:
    InPlacePromotion(Regions& regions, const Config& config);

    /// How much of the nursery is handed out between two young collections. A small one bounds the
    /// search for dead objects in a pause, and keeps them in the cache until their destructors have
    /// run. It grows while much survives, so that more has time to die.
    [[nodiscard]] std::size_t nursery_allowance() const { return allowance_; }

    /// After a collection's calls of is_due().
    void resize_nursery();

    /// Once in each collection, for a region with `marked_bytes` of such objects.
    [[nodiscard]] bool is_due(std::size_t region, std::size_t marked_bytes);

    void note_old_cycle() { ++next_old_cycle_; }

    // Nothing that is born old can fill the gaps between captured objects, and eden cannot use them
    // once they are old. So there is a budget for them.

    /// Before a collection's calls of affords_gaps().
    void count_gaps();

    /// Whether a region with `live_bytes` and captured objects may be promoted. It charges for
    /// that.
    [[nodiscard]] bool affords_gaps(std::size_t live_bytes);

    /// Whether an object of `bytes` should be born old, in a gap of `fixed`. That holds from when a
    /// promotion finds much memory in such gaps, or from fill_gaps(), until they are used up. So a
    /// program that promotes nothing stays in the nursery. Any thread may ask.
    [[nodiscard]] bool wants_gap_filled(const Space& fixed, std::size_t bytes);
    void fill_gaps() { filling_ = true; }

private:
    Regions& regions_;
    const std::size_t least_allowance_;
    const std::size_t most_allowance_;
    std::atomic<std::size_t> allowance_{least_allowance_};
    std::atomic<std::size_t> lasting_bytes_{0}; ///< in this collection
    std::atomic<std::uint32_t> next_old_cycle_{1};
    std::atomic<std::int64_t> gap_budget_{0};
    std::atomic<bool> promoted_{false};
    std::atomic<bool> filling_{false};
};

} // namespace tenure::detail
