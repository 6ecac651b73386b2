#include "spaces/local_buffer.hpp"

#include <gmock/gmock.h>

namespace tenure::detail {
namespace {

// Only two workers that both lose races for copies can bring this about in a heap.
TEST(LocalBuffer, UndoingACopyDoesNotGrowItOverARecordedStart) {
    constexpr std::size_t buffer_bytes = 4 * kib;
    constexpr std::size_t large = 2 * kib;
    constexpr std::size_t small = 16;
    HeapMemory memory{resolve_config({.max_heap_bytes = mib})};
    Space space{memory, RegionKind::old};
    LocalBuffer first;
    LocalBuffer second;

    const Address before = first.allocate(space, large, buffer_bytes);
    const Address start = second.allocate(space, small, buffer_bytes);
    ASSERT_EQ(start, before + large);
    first.undo(space, {before, start});
    second.undo(space, {start, start + small});

    ASSERT_EQ(space.take(large, large).start, before);
    second.undo(space, {before, start});
    EXPECT_EQ(second.bump(small), start);
}

} // namespace
} // namespace tenure::detail
