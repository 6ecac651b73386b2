#include "concurrent/generations.hpp"
#include "tracing/forwarding.hpp"

#include <deque>
#include <random>

// Objects move in groups, and each must still be found, and stay put if it is pinned.

namespace tenure::test {
namespace {

TENURE_CONCURRENT_SUITE(Groups);

using Words = Array<std::size_t>;

TEST(ForwardingTables, TakeUnderFourPercentOfTheirRegions) {
    EXPECT_LT(detail::Forwarding::bytes_for(mb), mb / 25);
}

/// Arrays that end at every offset in a block, and some that reach over several blocks, in regions
/// of `generation` that have much garbage.
Root<Array<Ref<Words>>> make_mixed_arrays(Heap& heap, const Generation& generation,
                                          std::size_t count) {
    std::mt19937 random{1};
    const Root arrays{make_array<Ref<Words>>(count)};
    const Root spacers{make_array<Ref<Words>>(count)};
    for (std::size_t index = 0; index < count; ++index) {
        (*arrays)[index] = make_array<std::size_t>(random() % (index % 16 == 0 ? 300 : 9));
        std::ranges::fill(*(*arrays)[index], index);
        (*spacers)[index] = make_array<std::size_t>(random() % 2 * (random() % 40));
    }
    generation.adopt_objects(heap);
    return arrays;
}

TEST_P(Groups, PinnedObjectsStayAndTheirNeighboursMove) {
    constexpr std::size_t count = 3000;
    constexpr std::size_t one_in = 7;
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        const Root arrays = make_mixed_arrays(heap, generation, count);
        std::deque<Pin> pins;
        std::vector<Address> before;
        for (std::size_t index = 0; index < count; ++index) {
            before.push_back(address_of((*arrays)[index].get()));
            if (index % one_in == 0) {
                pins.emplace_back((*arrays)[index].get());
            }
        }
        generation.is_old() ? heap.collect(Stacks::ignore) : heap.collect_young(Stacks::ignore);

        std::size_t moved = 0;
        for (std::size_t index = 0; index < count; ++index) {
            const Words& words = *(*arrays)[index];
            ASSERT_EQ(std::ranges::count(words, index), std::ssize(words)) << index;
            moved += address_of(&words) != before[index] ? 1 : 0;
            ASSERT_TRUE(index % one_in != 0 || address_of(&words) == before[index]) << index;
        }
        // A pin also holds the object that ends just before its own.
        EXPECT_GT(moved, count / one_in * (one_in - 2));
    });
}

TEST_P(Groups, ADenseEdenIsPromotedInOneCycleOnceTheLastOneHasLasted) {
    Heap heap{flags("-Xms256m -Xmx256m")};
    const Root first{make_list(10 * mb / node_bytes)};
    heap.collect_young(Stacks::ignore);
    EXPECT_EQ(heap.stats().use.old.used, 0U);

    constexpr std::size_t length = 10 * mb / node_bytes;
    const Root second{make_list(length)};
    heap.collect_young(Stacks::ignore);
    EXPECT_GT(heap.stats().use.old.used, 18 * mb);

    // The last node's slot has been null since it was made. The second store follows a first that
    // left nothing young in it.
    Node* last = second;
    for (; last->next != nullptr; last = last->next) {
    }
    const Root tail{last};
    tail->next = first.get();
    heap.collect_young(Stacks::ignore);
    tail->next = make_list(100);
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(is_list(tail->next, 100));
    heap.verify();
}

} // namespace
} // namespace tenure::test
