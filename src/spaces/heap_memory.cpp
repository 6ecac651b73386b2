#include "spaces/heap_memory.hpp"

#include "spaces/hole_lists.hpp"

namespace tenure::detail {

HeapMemory::HeapMemory(const Config& config)
    : regions{config,
              [this](Span span) {
                  starts.release(span);
                  marks.release(span);
                  cards[0].release(span);
                  cards[1].release(span);
                  noted.release(span);
                  raw_words.release(span);
              }},
      starts{regions.span()}, marks{regions.span()}, cards{CardTable{regions}, CardTable{regions}},
      noted{regions}, sets{regions, noted}, in_place{regions, config},
      poisons_{config.gc_stress_interval != 0} {}

// A later mapping may get these addresses.
HeapMemory::~HeapMemory() { sanitizer::allow(regions.touched()); }

void HeapMemory::poison(Span dead) const {
    if (poisons_) {
        sanitizer::allow(dead);
        for (Span page{dead.start, dead.start}; page.end != dead.end;) {
            page = {page.end, std::min(dead.end, align_up(page.end + 1, os::page_bytes()))};
            if (regions.released_in(page) == 0) {
                std::memset(pointer_to(page.start), poison_byte, page.size());
            }
        }
    }
    sanitizer::forbid(dead);
}

void HeapMemory::free_region(std::size_t index) {
    for (std::size_t part = index; part < index + regions[index].run; ++part) {
        poison(regions[part].span);
        starts.clear(regions[part].span);
        cards[0].clear(part);
        cards[1].clear(part);
        noted.clear(part);
        raw_words.remove(regions[part].span);
    }
    sets.forget(index);
    regions.free(index);
}

void HeapMemory::free_chunks(Span dead) {
    if (dead.empty()) {
        return;
    }
    // Only where objects have slid can a filler begin in a released page.
    regions.recommit({dead.start, std::min(dead.end, dead.start + min_hole_bytes)});
    poison(dead);
    sanitizer::allow({dead.start, dead.start + word_bytes});
    fill(dead);
    starts.forget_inside(dead);
    starts.note(dead.start);
    cards[0].remove(dead);
    cards[1].remove(dead);
    noted.remove(dead);
    raw_words.remove(dead);
}

} // namespace tenure::detail
