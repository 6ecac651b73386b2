#pragma once

#include "spaces/space.hpp"

namespace tenure::detail {

/// Ends an evacuation in the regions whose objects cannot move: it frees the dead there, and
/// promotes a region if InPlacePromotion says so. Several workers may use it, each for its own
/// regions.
class InPlaceSweeper {
public:
    explicit InPlaceSweeper(HeapMemory& memory) : memory_{memory} {}

    /// For a region of the nursery, whose survivors are marked.
    void sweep_nursery(std::size_t region, Space& nursery, Space& fixed);

    /// For a young region with captured objects among those that were `kept`. Returns whether it
    /// has become a region of `old`.
    /// With `all_last`, the objects that are only pinned count as lasting too.
    bool try_promote(std::size_t region, std::span<const Object> kept, bool all_last, Space& old);

    // Each starts again from zero.
    std::size_t take_promoted_bytes() { return promoted_bytes_.exchange(0); }
    std::size_t take_swept_bytes() { return swept_bytes_.exchange(0); }

private:
    void promote(std::size_t region, Space& to, std::size_t live_bytes);
    void arm(Object promoted);

    HeapMemory& memory_;
    std::atomic<std::size_t> promoted_bytes_{0};
    std::atomic<std::size_t> swept_bytes_{0}; ///< marked in the nursery, and left young
};

} // namespace tenure::detail
