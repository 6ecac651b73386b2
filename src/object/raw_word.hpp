#pragma once

#include "object/slot.hpp"

namespace tenure::detail {

/// Calls `visit(Address)` with each address in `heap` that a word of unknown type may stand for: as
/// a plain pointer, as a Ref, or as two compressed Refs.
template <class Visit>
TENURE_INLINE void for_each_reading(Address word, Span heap, Visit&& visit) {
    if (heap.contains(word)) {
        visit(word);
    }
    // Such a Ref pins its target, so its address never goes stale.
    if (const Address uncoloured = ColouredWord{word}.good_target(); heap.contains(uncoloured)) {
        visit(uncoloured);
    }
    if constexpr (compressed_refs) {
        for (const Address half : {word, word >> 32}) {
            const Address target = narrow_target(static_cast<NarrowWord>(half), heap.start);
            if (heap.contains(target)) {
                visit(target);
            }
        }
    }
}

} // namespace tenure::detail
