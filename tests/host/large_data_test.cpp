#include "host/hosts.hpp"

#include "large_data.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(LargeData);

// bench_large_data shows how the time grows.
TEST_P(LargeData, StaysWholeAndTakesLittleMemoryBeyondTheHeap) {
    const std::size_t nodes = 100 * scaled(100'000);
    const bool forwards =
        GetParam().collector == Collector::zgc || GetParam().collector == Collector::c4;
    const std::size_t forwarding_bytes = forwards ? 8 * nodes : 0;
    for (const large_data::Shape& shape : large_data::shapes) {
        const large_data::Cost cost = measure(shape, flags(""), nodes);
        EXPECT_TRUE(cost.intact) << shape.name;
        EXPECT_LT(cost.extra_bytes, cost.heap_bytes / 4 + forwarding_bytes + 8 * mb) << shape.name;
    }
}

} // namespace
} // namespace tenure::test
