// The full pause, whose every phase is shared among the workers.
#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <random>

namespace tenure::test {
namespace {

TENURE_SUITE_FOR(Compaction, only({Collector::parallel, Collector::cms, Collector::g1}));

TEST_P(Compaction, LeavesNoMoreGapsWithManyWorkersThanRegionEndsAndPinsForce) {
    Heap heap{flags("-Xmx32m -Xmn24m -XX:ParallelGCThreads=8")};
    std::minstd_rand random;
    std::vector<Root<Array<std::uint32_t>>> kept;
    std::array<Array<std::uint32_t>* volatile, 16> pins{};
    std::size_t live_bytes = 0;
    for (std::uint32_t count = 0; count < 24'000; ++count) {
        Array<std::uint32_t>* const array = make_array<std::uint32_t>(2 + random() % 100 * 2);
        if (count % 3 == 0) {
            std::ranges::fill(*array, static_cast<std::uint32_t>(kept.size()));
            kept.emplace_back(array);
            live_bytes += 16 + 4 * array->size();
        }
        if (count % 150 == 0 && count / 150 < pins.size()) {
            pins.at(count / 150) = array;
        }
    }
    heap.collect();
    heap.verify();

    std::vector<std::uintptr_t> regions;
    for (std::uint32_t index = 0; index < kept.size(); ++index) {
        ASSERT_THAT(*kept[index], testing::Each(index));
        regions.push_back(reinterpret_cast<std::uintptr_t>(kept[index].get()) / (128 * kb));
    }
    for (std::size_t pin = 0; pin < pins.size(); ++pin) {
        EXPECT_EQ(pins.at(pin), kept[pin * 50].get());
    }
    // One region is partly filled, and the latest objects may be pinned in two more.
    std::ranges::sort(regions);
    const auto count = std::unique(regions.begin(), regions.end()) - regions.begin();
    EXPECT_LE(static_cast<std::size_t>(count), live_bytes / (128 * kb) + 4);
}

struct WideElement {
    Ref<Node> first;
    std::array<char, 21> padding;
    Ref<Node> last;
    using Fields = tenure::Fields<WideElement, &WideElement::first, &WideElement::last>;
};

// Each region of the array is a task of its own, and elements straddle their borders.
TEST_P(Compaction, UpdatesEachSlotOfAnArrayOfManyRegionsOnce) {
    Heap heap{flags("-Xmx16m -XX:ParallelGCThreads=4")};
    const Root array = make_array<WideElement>(20'000);
    long value = 0;
    for (WideElement& element : *array) {
        make_garbage(64);
        element.first = make<Node>(value++);
        element.last = make<Node>(value++);
    }
    heap.collect(Stacks::ignore);
    heap.verify();
    value = 0;
    for (const WideElement& element : *array) {
        ASSERT_EQ(element.first->value, value++);
        ASSERT_EQ(element.last->value, value++);
    }
}

} // namespace
} // namespace tenure::test
