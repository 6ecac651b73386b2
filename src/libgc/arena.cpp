#include "libgc/arena.hpp"

#include "os/owned_descriptor.hpp"

#include <sys/mman.h>

namespace tenure::detail::libgc {

namespace {

/// Either half may have to hold the whole heap, with gaps that are too short for a large object.
std::size_t arena_bytes_for(std::size_t max_heap_bytes) {
    return 2 * align_up(max_heap_bytes + max_heap_bytes / 2 + 16 * mib, os::huge_page_bytes);
}

constexpr std::size_t table_bytes_per_block =
    2 * sizeof(SpanBitmap) + sizeof(BlockFormat) + sizeof(SpanState);

} // namespace

Arena::Arena(std::size_t max_heap_bytes, bool executable)
    : memory_{arena_bytes_for(max_heap_bytes), "the heap", {.alignment = os::huge_page_bytes}},
      tables_{memory_.span().size() / block_bytes * table_bytes_per_block, "the heap's tables"} {
    base_ = memory_.span().start;
    bytes_ = memory_.span().size();
    Span tables = tables_.span();
    used_ = pointer_to<SpanBitmap>(tables.bump(block_count() * sizeof(SpanBitmap)));
    white_ = pointer_to<SpanBitmap>(tables.bump(block_count() * sizeof(SpanBitmap)));
    formats_ = pointer_to<BlockFormat>(tables.bump(block_count() * sizeof(BlockFormat)));
    states_ = pointer_to<SpanState>(tables.start);
    if (executable) {
        os::checked_call(mprotect(pointer_to(base_), bytes_, PROT_READ | PROT_WRITE | PROT_EXEC),
                         "tenure: cannot make the heap executable");
    }
    // A zone asks for both as it grows.
    os::include_in_core(memory(), false);
    os::use_huge_pages(memory(), false);
    os::include_in_core(tables_.span(), false);
}

} // namespace tenure::detail::libgc
