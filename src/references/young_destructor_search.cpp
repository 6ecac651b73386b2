#include "references/young_destructor_search.hpp"

#include "os/rules.hpp"

namespace tenure::detail {

void YoungDestructorSearch::search(std::size_t region, FinalizerBatch& found) {
    constexpr std::size_t look_ahead_bytes = 2 * kib;
    const Span span = memory_.regions[region].span;
    const MarkBitmap& marks = memory_.marks;
    const bool takes = takes_;
    std::size_t dead_bytes = 0;
    for (Address start = span.start; start < span.end;) {
        __builtin_prefetch(pointer_to(start + look_ahead_bytes), 1);
        const Object object = Object::starting_at(start);
        const Header header = object.header();
        if (header.is_filler()) {
            start += header.filler_bytes();
            continue;
        }
        const Layout& layout = layouts[header.type()];
        const std::size_t bytes = object.size(layout);
        start += bytes;
        if (header.is_finalizable() && marks.mark<false>({object.address(), start})) {
            if (takes) {
                set_finalizable(pointer_to(object.address()), false);
            }
            (layout.element_bytes == 0 ? found.objects : found.arrays)
                .push_back(FinalizerTask{object.address()});
            dead_bytes += bytes;
        }
    }
    memory_.regions[region].doomed_bytes += dead_bytes;
}

bool YoungDestructorSearch::mark_dead(WorkerPool& workers, std::uint32_t before, bool takes) {
    TENURE_RULE(workers.size() <= found_.size(), "each worker has a list for dead objects");
    takes_ = takes;
    next_piece_.reset();
    const std::size_t region_count = memory_.regions.high_water();
    WorkCounter next;
    workers.run([&](unsigned worker) {
        for (std::size_t region = next.claim(); region < region_count; region = next.claim()) {
            if (memory_.regions.kind(region) == RegionKind::nursery &&
                memory_.regions[region].birth < before) {
                search(region, found_[worker]);
            }
        }
    });
    return std::ranges::any_of(found_, [](const Findings& found) { return found.size() != 0; });
}

void YoungDestructorSearch::move_to(FinalizerQueue& queue) {
    if (takes_) {
        queue.add(found_);
    } else {
        std::ranges::for_each(found_, &Findings::reset);
    }
}

} // namespace tenure::detail
