#pragma once

#include <cstdint>

namespace tenure::detail {

/// What a region is used for. Ask the functions below about a kind: the order means nothing.
enum class RegionKind : std::uint8_t {
    free,
    eden,
    survivor,
    nursery, ///< young objects that never move
    old,
    fixed,          ///< old objects that never move
    humongous,      ///< the first region of an object that has a run of regions to itself
    humongous_tail, ///< the others
};

struct RegionTraits {
    bool young = false;
    bool old = false;
    bool walkable = false;  ///< objects and fillers tile it, apart from threads' buffers
    bool movable = false;   ///< a collector may move its objects
    bool humongous = false; ///< it is part of one object's run
};

/// A kind that is missing here is a compiler warning.
constexpr RegionTraits traits_of(RegionKind kind) {
    switch (kind) {
    case RegionKind::eden:
    case RegionKind::survivor:
        return {.young = true, .walkable = true, .movable = true};
    case RegionKind::nursery:
        return {.young = true, .walkable = true};
    case RegionKind::old:
        return {.old = true, .walkable = true, .movable = true};
    case RegionKind::fixed:
        return {.old = true, .walkable = true};
    case RegionKind::humongous:
    case RegionKind::humongous_tail:
        return {.old = true, .humongous = true};
    case RegionKind::free:
        break;
    }
    return {};
}

/// The kinds with a trait become one constant mask, because barriers and copying loops ask.
template <bool RegionTraits::*Trait>
constexpr bool has_trait(RegionKind kind) {
    constexpr std::uint32_t kinds = [] {
        std::uint32_t mask = 0;
        for (unsigned value = 0; value < 32; ++value) {
            mask |= traits_of(static_cast<RegionKind>(value)).*Trait ? 1U << value : 0;
        }
        return mask;
    }();
    return (kinds >> static_cast<unsigned>(kind) & 1) != 0;
}

constexpr bool is_young(RegionKind kind) { return has_trait<&RegionTraits::young>(kind); }
constexpr bool is_old(RegionKind kind) { return has_trait<&RegionTraits::old>(kind); }
constexpr bool is_walkable(RegionKind kind) { return has_trait<&RegionTraits::walkable>(kind); }
constexpr bool is_movable(RegionKind kind) { return has_trait<&RegionTraits::movable>(kind); }
constexpr bool is_humongous(RegionKind kind) { return has_trait<&RegionTraits::humongous>(kind); }

} // namespace tenure::detail
