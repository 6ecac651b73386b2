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
class InPlacePromotion {
public:
    explicit InPlacePromotion(Regions& regions) : regions_{regions} {}

    /// How much of the nursery is handed out between two young collections. It bounds the search
    /// for dead objects in a pause, and keeps them in the cache until their destructors have run.
    static std::size_t nursery_allowance(const Config& config);

    /// Once in each collection, for a region with `marked_bytes` of such objects.
    [[nodiscard]] bool is_due(std::size_t region, std::size_t marked_bytes);

    /// Whether an object of `bytes` should be born old, in a gap of `fixed`. That holds from when a
    /// promotion finds much memory in such gaps, or from fill_gaps(), until they are used up. So a
    /// program that promotes nothing stays in the nursery. Any thread may ask.
    [[nodiscard]] bool wants_gap_filled(const Space& fixed, std::size_t bytes);
    void fill_gaps() { filling_ = true; }

private:
    Regions& regions_;
    std::atomic<bool> promoted_{false};
    std::atomic<bool> filling_{false};
};

} // namespace tenure::detail
