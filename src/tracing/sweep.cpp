#include "tracing/sweep.hpp"

namespace tenure::detail {
namespace {

/// Frees the gaps between the live stretches of a region, which it is given in order.
class Gaps {
public:
    Gaps(HeapMemory& memory, std::size_t index, Space* refill)
        : memory_{memory}, index_{index}, refill_{refill}, cursor_{
                                                               memory.regions[index].span.start} {}

    void keep(Span live) {
        free_up_to(live.start);
        cursor_ = live.end;
        live_bytes_ += live.size();
    }

    void finish() {
        if (live_bytes_ == 0) {
            memory_.free_region(index_);
            return;
        }
        free_up_to(memory_.regions[index_].span.end);
        memory_.regions[index_].used = live_bytes_;
        // Only now may another thread allocate here.
        for (Address hole = holes_; hole != 0;) {
            const Span span{hole, hole + chunk_bytes(hole)};
            hole = next_hole(hole);
            refill_->add_hole(span);
        }
    }

    [[nodiscard]] bool kept_any() const { return live_bytes_ != 0; }

private:
    void free_up_to(Address end) {
        const Span dead{cursor_, end};
        memory_.free_chunks(dead);
        if (refill_ != nullptr && dead.size() > word_bytes) {
            set_next_hole(dead.start, std::exchange(holes_, dead.start));
        }
    }

    HeapMemory& memory_;
    std::size_t index_;
    Space* refill_;
    Address cursor_;
    Address holes_ = 0;
    std::size_t live_bytes_ = 0;
};

} // namespace

void sweep_region(HeapMemory& memory, std::size_t index, Space* refill) {
    const Span span = memory.regions[index].span;
    if (memory.regions.kind(index) == RegionKind::humongous) {
        if (memory.marks.is_marked(memory.regions.humongous_object(index).address())) {
            memory.marks.clear({span.start, span.start + block_bytes});
        } else {
            memory.free_region(index);
        }
        return;
    }
    Gaps gaps{memory, index, refill};
    memory.marks.for_each_live_stretch(span, [&](Span live) { gaps.keep(live); });
    if (gaps.kept_any()) {
        memory.marks.clear(span);
    }
    gaps.finish();
}

void free_all_but(HeapMemory& memory, std::size_t index, std::span<const Object> survivors,
                  Space* refill) {
    Gaps gaps{memory, index, refill};
    for (const Object survivor : survivors) {
        gaps.keep(survivor.extent());
    }
    gaps.finish();
}

} // namespace tenure::detail
