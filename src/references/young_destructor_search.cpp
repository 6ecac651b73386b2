#include "references/young_destructor_search.hpp"

namespace tenure::detail {

void YoungDestructorSearch::begin(std::uint32_t before, bool takes) {
    before_ = before;
    takes_ = takes;
    next_region_.reset();
}

Span YoungDestructorSearch::claim_region() {
    Regions& regions = memory_.regions;
    for (std::size_t index = 0; (index = next_region_.claim()) < regions.high_water();) {
        if (regions.kind(index) == RegionKind::nursery && regions[index].birth < before_) {
            regions[index].strong_bytes = memory_.marks.count(regions[index].span).bytes;
            return regions[index].span;
        }
    }
    return {};
}

Address YoungDestructorSearch::mark_some(Span rest, FinalizerBatch& found) {
    constexpr std::size_t step_bytes = 16 * kib;
    constexpr std::size_t look_ahead_bytes = 2 * kib;
    const MarkBitmap& marks = memory_.marks;
    const bool takes = takes_;
    Address start = rest.start;
    for (const Address end = std::min(rest.end, start + step_bytes); start < end;) {
        const Header first = Object::starting_at(start).header();
        const std::size_t bytes = chunk_bytes(start);
        if (first.is_filler()) {
            start += bytes;
            continue;
        }
        const bool is_array = layouts[first.type()].element_bytes != 0;
        DestructorList& list = is_array ? found.arrays : found.objects;
        // In a run of one type, the next address does not have to wait for this header's load.
        for (Header header = first;;) {
            __builtin_prefetch(pointer_to(start + look_ahead_bytes), 1);
            const Object object = Object::starting_at(start);
            start += bytes;
            if (header.is_finalizable() && marks.mark<false>({object.address(), start})) {
                if (takes) {
                    set_finalizable(pointer_to(object.address()), false);
                }
                list.push_back(FinalizerTask{object.address()});
            }
            if (is_array || start >= end ||
                (header = Object::starting_at(start).header()).type() != first.type()) {
                break;
            }
        }
    }
    return start;
}

void YoungDestructorSearch::move_to(FinalizerQueue& queue) {
    if (takes_) {
        queue.add(found_);
    } else {
        std::ranges::for_each(found_, &Findings::reset);
    }
}

} // namespace tenure::detail
