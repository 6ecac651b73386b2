#include "host/hosts.hpp"

#include "large_data.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(LargeData);

// bench_large_data shows how the time grows.
TEST_P(LargeData, StaysWholeAndTakesLittleMemoryBeyondTheHeap) {
    for (const large_data::Shape& shape : large_data::shapes) {
        const large_data::Cost cost = measure(shape, flags(""), 100 * scaled(100'000));
        EXPECT_TRUE(cost.intact) << shape.name;
        EXPECT_LT(cost.extra_bytes, cost.heap_bytes / 4 + 8 * mb) << shape.name;
    }
}

} // namespace
} // namespace tenure::test
