#include "spaces/card_table.hpp"

namespace tenure::detail {

CardTable::CardTable(const Regions& regions)
    : regions_{regions}, slots_{regions.span(), "the card table"}, cards_{regions.span(),
                                                                          "the card table"},
      dirty_regions_(regions.count()) {}

void CardTable::remove(Span span) {
    if (span.empty() || !is_dirty(regions_.index_of(span.start))) {
        return;
    }
    for (Address at = align_down(span.start, block_bytes); at < span.end; at += block_bytes) {
        for (const Address plane : slot_planes) {
            if (load_relaxed(cards_[at]) != 0 && (block(at + plane) & bits_of(span, at)) != 0) {
                remove_block(at + plane, bits_of(span, at));
            }
        }
    }
}

} // namespace tenure::detail
