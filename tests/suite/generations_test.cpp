#include "support/collector_test.hpp"
#include "support/random_mutator.hpp"

// How Serial and Parallel size their generations and promote objects.

namespace tenure::test {
namespace {

TENURE_SUITE_FOR(Generations, only({Collector::serial, Collector::parallel}));
TENURE_SUITE_FOR(AdaptiveGenerations, only({Collector::parallel}));

constexpr const char* fixed_sizes = "-Xms16m -Xmx16m -XX:-UseAdaptiveSizePolicy ";

/// The megabytes of garbage from one young collection to the next.
double eden_megabytes(Heap& heap) {
    const Stats before = heap.stats();
    while (heap.stats().young_collections == before.young_collections) {
        make_garbage(16 * kb);
    }
    return static_cast<double>(heap.stats().allocated_bytes - before.allocated_bytes) / mb;
}

double first_eden_megabytes(const std::string& flags) {
    Heap heap{flags};
    return eden_megabytes(heap);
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
    const Root list = make_list(4 * mb / node_bytes);
    const Node* const pinned = list->next;
    heap.collect_young();
    EXPECT_TRUE(is_list(pinned, 4 * mb / node_bytes - 1));
    EXPECT_EQ(mutator.check(), objects);
    mutator.step(5000);
    mutator.check();
}

TEST_P(Generations, AFullCollectionCompactsInPlaceAroundPinnedObjects) {
    constexpr std::size_t length = 3 * mb / node_bytes;
    Heap heap{flags("-Xmx4m -XX:+VerifyAfterGC")};
    const Root list = make_list(length);
    heap.collect(Stacks::ignore);
    std::array<const Node*, 8> pinned{};
    for (Node* node = list; node != nullptr; node = node->next) {
        node->next = node->next->next;
        pinned.at(static_cast<std::size_t>(node->value - 1) * pinned.size() / length) = node;
    }
    heap.collect();
    EXPECT_EQ(make_array<char>(64 * kb)->size(), 64 * kb);
    EXPECT_TRUE(is_list(make_list(mb / node_bytes), mb / node_bytes));
    std::size_t found = 0;
    for (const Node* node = list; node != nullptr; node = node->next) {
        found += static_cast<std::size_t>(std::ranges::count(pinned, node));
    }
    EXPECT_EQ(found, pinned.size());
}

TEST_P(Generations, MaxHeapFreeRatioDecidesHowFarTheHeapShrinks) {
    const auto committed = [](const std::string& ratio) {
        Heap heap{flags("-Xms1m -Xmx64m -Xmn512k -XX:MinHeapFreeRatio=5 ") + ratio};
        const Root kept = make_array<char>(4 * mb);
        const Root dropped = make_list(12 * mb / node_bytes);
        dropped->next = nullptr;
        reclaim(heap);
        return heap.stats().committed_bytes;
    };
    EXPECT_LT(committed("-XX:MaxHeapFreeRatio=20"), 7 * mb);
    EXPECT_GT(committed("-XX:MaxHeapFreeRatio=100"), 16 * mb);
}

TEST_P(Generations, MinHeapFreeRatioDecidesHowFastTheHeapGrows) {
    const auto full_collections = [](const std::string& ratio) {
        const Heap heap{flags("-Xms1m -Xmx64m -Xmn256k -XX:-UseAdaptiveSizePolicy ") + ratio};
        make_list(8 * mb / node_bytes);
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

/// Eden's size after young collections that are costly, because all of eden survives them.
double eden_megabytes_after_costly_pauses(const std::string& flags) {
    Heap heap{flags};
    while (heap.stats().young_collections < 2) {
        const std::uint64_t before = heap.stats().young_collections;
        Root<Node> list;
        while (heap.stats().young_collections == before) {
            list = make<Node>(0, list.get());
            for (int i = 0; i < 1000; ++i) {
                list->next = make<Node>(0, list->next);
            }
        }
    }
    return eden_megabytes(heap);
}

TEST_P(AdaptiveGenerations, UseAdaptiveSizePolicyGrowsEdenWhenCollectionsAreCostly) {
    const std::string sizes = flags("-Xms12m -Xmx128m ");
    const double first = first_eden_megabytes(sizes);
    EXPECT_GT(eden_megabytes_after_costly_pauses(sizes), 1.2 * first);
    EXPECT_NEAR(eden_megabytes_after_costly_pauses(sizes + "-XX:-UseAdaptiveSizePolicy"), first,
                0.3);
}

TEST_P(AdaptiveGenerations, MaxGCPauseMillisShrinksEdenWhenItIsMissed) {
    // Half a million linked nodes, which no machine copies in a millisecond.
    const std::string sizes = flags("-Xms48m -Xmx128m ");
    EXPECT_LT(eden_megabytes_after_costly_pauses(sizes + "-XX:MaxGCPauseMillis=1"),
              0.9 * first_eden_megabytes(sizes));
}

} // namespace
} // namespace tenure::test
