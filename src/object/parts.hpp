// Works out how far into an object a pointer of some type can lead.
//
// Plain data can look like a header, so the word before a pointer never proves that it is the start
// of an object. Types can: a `T` fits into another type only where that has room for it, with
// references in the same words and no others. Where a `T` has its references is learned from the
// first object that is found to hold one.
#pragma once

#include "object/object.hpp"

#include <tenure/detail/place.hpp>

namespace tenure::detail {

/// An upper bound on the offset of a type's instances in the objects of all registered types.
class Reach {
public:
    /// An array may hold the type, or nothing is known.
    static constexpr std::uint32_t unbounded = UINT32_MAX;

    /// `unbounded` unless `hint` is up to date. At 0, every instance starts its object.
    static std::uint32_t if_known(const PartHint& hint) {
        // Relaxed pairs with nothing: a verdict publishes no other data, and whatever gave this
        // thread an object also ordered the registering of its type.
        const std::uint64_t known = hint.verdict.load(std::memory_order_relaxed);
        return known >> 32 == highest_header.load(std::memory_order_relaxed)
                   ? static_cast<std::uint32_t>(known)
                   : unbounded;
    }

    /// Takes a lock if types have been registered since the last call.
    static std::uint32_t of(PartHint& hint);

    /// Tells `hint` that an instance of its type is at `offset` in `object`.
    static void learn(PartHint& hint, Object object, std::size_t offset);

private:
    /// A reach, and the value of `highest_header` up to which it holds. 0 until it is learned.
    static std::uint64_t verdict(std::uint32_t as_of, std::uint32_t reach) {
        return std::uint64_t{as_of} << 32 | reach;
    }

    static std::uint32_t update(PartHint& hint);
};

/// How many bytes of an instance are surely its own: a derived class may use its tail padding.
inline std::size_t own_bytes(const PartHint& hint) {
    return hint.bytes == 0 ? 0 : hint.bytes - hint.alignment + 1;
}

} // namespace tenure::detail
