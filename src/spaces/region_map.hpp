#pragma once

#include "config/config.hpp"
#include "object/object.hpp"
#include "os/memory.hpp"
#include "os/relaxed.hpp"
#include "spaces/region_kind.hpp"

#include <atomic>
#include <vector>

namespace tenure::detail {

/// A humongous object starts this far into its first region, which honours any alignment.
inline constexpr std::size_t humongous_offset = max_alignment - word_bytes;

struct Region {
    Span span;
    std::atomic<std::size_t> used{0}; ///< in objects and buffers; a humongous object's whole size
    /// The marking epoch in which it was taken. A concurrent marking ignores newer regions.
    std::atomic<std::uint32_t> birth{0};
    std::uint32_t head = 0;         ///< of a humongous run: the index of its first region
    std::uint32_t run = 1;          ///< in the first region: the length of the run
    std::atomic<bool> zeroed{true}; ///< it held only zeros when it was taken, or does now if free
    std::atomic<bool> has_captured{false};  ///< an object in it has been captured
    std::atomic<bool> has_raw_words{false}; ///< see RawWords
    std::atomic<bool> has_immortals{false}; ///< see ImmortalWords

    // For young objects that cannot move: see InPlacePromotion.
    std::atomic<std::size_t> doomed_bytes{0}; ///< marked in this collection only for destructors
    std::size_t strong_bytes = SIZE_MAX;      ///< marked before the search for the dead, if any
    std::size_t retraced_bytes = 0;           ///< what marking its survivors has cost so far
    std::uint32_t lasting_since = 0;          ///< the first old cycle to find survivors here, or 0
};

/// The heap's address range, cut into equal regions, and the kind of each.
///
/// The range is up to four times -Xmx. Only pages count against -Xmx, so a region that holds a few
/// immovable objects, or the end of a humongous one, costs addresses but next to no memory.
class RegionMap {
public:
    [[nodiscard]] Span span() const { return span_; }
    [[nodiscard]] std::size_t region_bytes() const { return std::size_t{1} << shift_; }
    [[nodiscard]] unsigned shift() const { return shift_; }
    [[nodiscard]] std::size_t count() const { return regions_.size(); }

    /// No region from this index on has ever been taken. Loops over the regions end here.
    [[nodiscard]] std::size_t high_water() const { return high_water_; }
    [[nodiscard]] Span touched() const { return span_of(0, high_water_); }

    /// The addresses of the regions [first, end).
    [[nodiscard]] Span span_of(std::size_t first, std::size_t end) const {
        return {span_.start + (first << shift_), span_.start + (end << shift_)};
    }
    [[nodiscard]] std::size_t index_of(Address address) const {
        return (address - span_.start) >> shift_;
    }
    Region& operator[](std::size_t index) { return regions_[index]; }
    const Region& operator[](std::size_t index) const { return regions_[index]; }
    Region& at(Address address) { return regions_[index_of(address)]; }

    // Acquire pairs with the release in set_kind(), which publishes the region's other fields.
    [[nodiscard]] RegionKind kind(std::size_t index) const {
        return kinds_[index].load(std::memory_order_acquire);
    }
    [[nodiscard]] RegionKind kind_at(Address address) const { return kind(index_of(address)); }
    void set_kind(std::size_t index, RegionKind kind) {
        kinds_[index].store(kind, std::memory_order_release);
    }

    /// An object of this size or more is humongous.
    [[nodiscard]] std::size_t humongous_bytes() const { return region_bytes() / 2; }
    /// The size of the run of regions that a humongous object needs.
    [[nodiscard]] std::size_t run_bytes(std::size_t object_bytes) const {
        return align_up(humongous_offset + object_bytes, region_bytes());
    }
    /// The object whose run includes this region.
    [[nodiscard]] Object humongous_object(std::size_t index) const {
        return Object::starting_at(regions_[regions_[index].head].span.start + humongous_offset);
    }

protected:
    /// Throws std::system_error.
    explicit RegionMap(const Config& config);

    void raise_high_water(std::size_t end) { raise_to(high_water_, end); }

private:
    const unsigned shift_;
    os::Mapping mapping_;
    const Span span_;
    std::vector<Region> regions_;
    std::vector<std::atomic<RegionKind>> kinds_;
    std::atomic<std::size_t> high_water_{0};
};

} // namespace tenure::detail
