#include "support/collector_test.hpp"
#include "support/eden.hpp"
#include "support/random_mutator.hpp"

// How Serial, Parallel and CMS size their generations and promote objects.

namespace tenure::test {
namespace {

TENURE_SUITE_FOR(Generations, only({Collector::serial, Collector::parallel, Collector::cms}));
TENURE_SUITE_FOR(GrowthByFullPauses, only({Collector::serial, Collector::parallel}));
TENURE_SUITE_FOR(AdaptiveGenerations, only({Collector::parallel}));

constexpr const char* fixed_sizes = "-Xms16m -Xmx16m -XX:-UseAdaptiveSizePolicy ";

bool is_intact(const Root<void>& block) {
    const auto& bytes = *static_cast<Array<char>*>(block.get());
    return std::string_view{bytes.data(), bytes.size()} == std::string(kb, 'x');
}

/// Young collections copy an object until they have promoted it.
int copies_in(int collections, Heap& heap, const Root<Node>& node) {
    int copies = 0;
    for (int i = 0; i < collections; ++i) {
        const Address before = address_of(node);
        heap.collect_young(Stacks::ignore);
        copies += address_of(node) != before ? 1 : 0;
    }
    return copies;
}

TEST_P(Generations, EdenFollowsTheSizingFlags) {
    const auto eden = [](const char* sizes) {
        return first_eden_megabytes(flags(fixed_sizes) + sizes);
    };
    EXPECT_NEAR(eden("-Xmn2m -XX:SurvivorRatio=6"), 1.5, 0.2);
    EXPECT_NEAR(eden("-Xmn8m -XX:SurvivorRatio=6"), 6, 0.2);
    EXPECT_NEAR(eden("-Xmn8m -XX:SurvivorRatio=2"), 4, 0.2);
    EXPECT_NEAR(eden("-XX:NewRatio=1 -XX:SurvivorRatio=6"), 6, 0.2);
    EXPECT_NEAR(eden("-XX:NewRatio=7 -XX:SurvivorRatio=6"), 1.5, 0.2);
    EXPECT_NEAR(eden("-Xmx32m -XX:NewSize=12m -XX:SurvivorRatio=6"), 9, 0.2);
    EXPECT_NEAR(eden("-XX:MaxNewSize=1m -XX:SurvivorRatio=6"), 0.75, 0.2);
}

TEST_P(Generations, MaxTenuringThresholdBoundsTheCopies) {
    const auto copies = [](int threshold) {
        Heap heap{flags(fixed_sizes) + "-XX:MaxTenuringThreshold=" + std::to_string(threshold)};
        return copies_in(20, heap, make<Node>());
    };
    EXPECT_EQ(copies(0), 1);
    EXPECT_EQ(copies(3), 4);
    EXPECT_EQ(copies(15), 16);
    EXPECT_EQ(copies(16), 20);
}

TEST_P(Generations, CrowdedSurvivorSpacesLowerTheThreshold) {
    Heap heap{flags(fixed_sizes) + "-Xmn4m -XX:SurvivorRatio=2"};
    const Root list = make_list(800 * kb / node_bytes);
    EXPECT_THAT(copies_in(8, heap, list), testing::AnyOf(2, 3));
}

TEST_P(Generations, OnlyAFullCollectionFreesPromotedObjects) {
    Heap heap{flags(fixed_sizes) + "-XX:MaxTenuringThreshold=0"};
    Root list = make_list(20'000);
    heap.collect_young(Stacks::ignore);
    list = nullptr;
    heap.collect_young(Stacks::ignore);
    EXPECT_GE(heap.stats().used_bytes, 20'000 * node_bytes);
    heap.collect(Stacks::ignore);
    EXPECT_EQ(heap.stats().used_bytes, 0U);
}

TEST_P(Generations, RunningOutOfRoomInMidPromotionLosesNothing) {
    Heap heap{flags("-Xms8m -Xmx8m -Xmn6m -XX:SurvivorRatio=30 -XX:+VerifyAfterGC")};
    RandomMutator mutator{{.live_bytes = 256 * kb}};
    mutator.step(1000);
    const std::size_t objects = mutator.check();
    // Eden holds more live data than all the rest of the heap has room for.
    const Node* const pinned = make_list(10'000);
    const Blocks blocks = hold(4 * mb);
    heap.collect_young();
    EXPECT_TRUE(is_list(pinned, 10'000));
    EXPECT_TRUE(std::ranges::all_of(blocks, is_intact));
    EXPECT_EQ(mutator.check(), objects);
    mutator.step(scaled(5000));
    mutator.check();
}

TEST_P(Generations, AFullCollectionCompactsInPlaceAroundPinnedObjects) {
    Heap heap{flags("-Xmx4m -XX:+VerifyAfterGC")};
    Blocks blocks = hold(3 * mb);
    heap.collect(Stacks::ignore);
    std::erase_if(blocks, [index = 0](const Root<void>&) mutable { return index++ % 3 == 0; });
    std::array<const void*, 8> pinned{};
    const std::size_t stride = blocks.size() / pinned.size();
    for (std::size_t i = 0; i < pinned.size(); ++i) {
        pinned[i] = blocks[i * stride];
    }
    heap.collect();
    // These fit in none of the holes, and the heap has no room for a second copy of the rest.
    EXPECT_NO_THROW(hold(3 * mb / 2, 4 * kb));
    EXPECT_TRUE(std::ranges::all_of(blocks, is_intact));
    for (std::size_t i = 0; i < pinned.size(); ++i) {
        EXPECT_EQ(pinned[i], blocks[i * stride].get());
    }
}

TEST_P(Generations, MaxHeapFreeRatioDecidesHowFarTheHeapShrinks) {
    const auto committed = [](const std::string& ratio) {
        Heap heap{flags("-Xms1m -Xmx64m -Xmn512k -XX:MinHeapFreeRatio=5 ") + ratio};
        const Root kept = make_array<char>(4 * mb);
        hold(12 * mb);
        reclaim(heap);
        return heap.stats().committed_bytes;
    };
    EXPECT_LT(committed("-XX:MaxHeapFreeRatio=20"), 7 * mb);
    EXPECT_GT(committed("-XX:MaxHeapFreeRatio=100"), 16 * mb);
}

TEST_P(GrowthByFullPauses, MinHeapFreeRatioDecidesHowFastTheHeapGrows) {
    const auto full_collections = [](const std::string& ratio) {
        const Heap heap{flags("-Xms1m -Xmx64m -Xmn256k -XX:GCTimeRatio=0 ") + ratio};
        hold(24 * mb, 8 * kb);
        return heap.stats().old_collections;
    };
    EXPECT_LT(full_collections("-XX:MinHeapFreeRatio=90"),
              full_collections("-XX:MinHeapFreeRatio=10"));
}

TEST_P(AdaptiveGenerations, InitialSurvivorRatio) {
    const std::string sizes = flags("-Xms16m -Xmx16m -Xmn8m -XX:InitialSurvivorRatio=");
    EXPECT_NEAR(first_eden_megabytes(sizes + "4"), 4, 0.2);
    EXPECT_NEAR(first_eden_megabytes(sizes + "16"), 7, 0.2);
}

} // namespace
} // namespace tenure::test
