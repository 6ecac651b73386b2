#include "support/collector_test.hpp"
#include "support/process.hpp"
#include "support/random_mutator.hpp"

#include <cstdlib>

namespace tenure::test {
namespace {

TENURE_SUITE(Heaps);

TEST_P(Heaps, TypedOptionsMakeTheSameHeapAsFlags) {
    const Heap heap{Options{.collector = GetParam().collector, .max_heap_bytes = 8 * mb}};
    EXPECT_EQ(heap.collector(), GetParam().collector);
    EXPECT_EQ(heap.stats().max_bytes, 8 * mb);
}

TEST_P(Heaps, TheEnvironmentWinsAlsoForTheCollector) {
    const auto check_and_exit = [] {
        setenv("TENURE_OPTIONS", flags("-Xmx4m").c_str(), 1);
        for (const CollectorHelp& other : collector_help()) {
            const Heap heap{other.flag + " -Xmx16m"};
            if (heap.collector() != GetParam().collector || heap.stats().max_bytes != 4 * mb) {
                std::_Exit(1);
            }
        }
        std::_Exit(0);
    };
    EXPECT_EXIT(check_and_exit(), testing::ExitedWithCode(0), "");
}

TEST_P(Heaps, ABadFlagLeavesTheThreadWithItsHeap) {
    Heap heap{flags()};
    EXPECT_THROW(std::make_unique<Heap>(flags("-XX:+UseTLABs")), OptionError);
    make<Node>();
    EXPECT_EQ(heap.stats().allocated_bytes, node_bytes);
}

TEST_P(Heaps, StatsCountBytesWithAnEightByteHeader) {
    Heap heap{flags()};
    EXPECT_EQ(heap.stats().allocated_bytes, 0U);
    const Root list = make_list(10'000);
    make_list(30'000);
    EXPECT_EQ(heap.stats().allocated_bytes, 40'000 * node_bytes);

    reclaim(heap);
    const Stats stats = heap.stats();
    EXPECT_EQ(stats.allocated_bytes, 40'000 * node_bytes);
    EXPECT_GE(stats.used_bytes, 10'000 * node_bytes);
    EXPECT_LT(stats.used_bytes, 20'000 * node_bytes);
    EXPECT_GE(stats.committed_bytes, stats.used_bytes);
}

TEST_P(Heaps, StatsCountCollectionsAndAgreeWithTheListener) {
    Heap heap{flags()};
    std::atomic<std::uint64_t> pauses{0};
    heap.set_listener([&](const Event& event) { pauses += event.kind == Event::Kind::pause; });
    heap.collect_young();
    EXPECT_GE(heap.stats().young_collections, 1U);
    heap.collect();
    heap.set_listener({});
    const Stats stats = heap.stats();
    EXPECT_GE(stats.old_collections, 1U);
    EXPECT_EQ(stats.pause_count, pauses);
    EXPECT_EQ(stats.pause_count > 0, stats.max_pause.count() > 0);
    EXPECT_GE(stats.total_pause, stats.max_pause);
}

TEST_P(Heaps, AYoungCollectionFreesYoungGarbage) {
    Heap heap{flags()};
    make_garbage(mb);
    heap.collect_young(Stacks::ignore);
    EXPECT_LT(heap.stats().used_bytes, mb / 2);
}

TEST_P(Heaps, StacksIgnoreSkipsOnlyTheCallersStack) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    const Pin pin{make<Mortal>(deaths)};
    std::jthread{[&] { reclaim(heap); }}.join();
    EXPECT_EQ(deaths, 0);
    reclaim(heap);
    EXPECT_EQ(deaths, 1);
}

TEST_P(Heaps, OneCanBeDestroyedAndAnotherMadeWithoutLeakingMemory) {
    const auto use_a_heap = [] {
        Heap heap{flags("-Xmx16m")};
        make_array<char>(4 * mb);
        const Node* const list = make_list(100, kb);
        churn(heap);
        return is_list(list, 100);
    };
    use_a_heap();
    const std::size_t before = resident_bytes();
    for (int i = 0; i < 20; ++i) {
        ASSERT_TRUE(use_a_heap());
    }
    EXPECT_LT(resident_bytes(), before + 32 * mb);
}

TEST_P(Heaps, AttachNestsAndSuspendsTheOuterHeap) {
    Heap first{flags()};
    const Node* const in_first = make_list(10, kb);
    Heap second{flags()};
    const Node* const in_second = make_list(20, kb);
    {
        const Attach to_first{first};
        const Attach again{first};
        const std::uint64_t before = second.stats().allocated_bytes;
        churn(first);
        second.collect();
        EXPECT_LE(second.stats().allocated_bytes, before);
        EXPECT_TRUE(is_list(in_first, 10));
    }
    const std::uint64_t before = first.stats().allocated_bytes;
    churn(second);
    first.collect();
    EXPECT_LE(first.stats().allocated_bytes, before);
    EXPECT_TRUE(is_list(in_second, 20));
    const Attach to_first{first};
    EXPECT_TRUE(is_list(in_first, 10));
}

TEST_P(Heaps, TheyNeedNotBeDestroyedInReverseOrder) {
    auto first = std::make_unique<Heap>(flags());
    Heap second{flags()};
    const Node* const list = make_list(10);
    first.reset();
    churn(second);
    EXPECT_TRUE(is_list(list, 10));
}

TEST_P(Heaps, ThreadsAlternateBetweenHeapsOfDifferentCollectors) {
    Heap ours{flags("-Xmx4m")};
    Heap theirs{collector_help().front().flag + " -Xmx4m"};
    const auto alternate = [&](std::uint64_t seed) {
        RandomMutator in_ours{{.seed = seed, .live_bytes = 256 * kb}};
        RandomMutator in_theirs{{.seed = ~seed, .live_bytes = 256 * kb}};
        for (std::size_t round = 0; round < scaled(30); ++round) {
            const Attach outer{ours};
            in_ours.step(200);
            {
                const Attach inner{theirs};
                in_theirs.step(400);
                in_theirs.check();
            }
            in_ours.step(200);
            in_ours.check();
        }
    };
    const std::jthread other{[&] { EXPECT_NO_THROW(alternate(test_seed() + 1)); }};
    EXPECT_NO_THROW(alternate(test_seed()));
}

} // namespace
} // namespace tenure::test
