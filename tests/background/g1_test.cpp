#include "background/cycles.hpp"

namespace tenure::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

TENURE_SUITE_FOR(G1, only({Collector::g1}));

constexpr std::size_t long_length = 20'000;
constexpr std::string_view mixed = "Pause Young (Mixed)";

std::size_t taken_bytes(const Heap& heap) { return internals(heap).memory.regions.taken_bytes(); }

/// Runs young collections until one is not mixed, and returns how many were.
long finish_mixing(Heap& heap) {
    const Journal journal{heap};
    for (long before = -1; journal.count(mixed) != before; heap.collect_young(Stacks::ignore)) {
        before = journal.count(mixed);
    }
    return journal.count(mixed);
}

long collect_and_mix(Heap& heap) {
    heap.collect(Stacks::ignore);
    return finish_mixing(heap);
}

TEST(G1Default, ItIsChosenWithoutAFlag) { EXPECT_EQ(Heap{"-Xmx8m"}.collector(), Collector::g1); }

TEST_P(G1, ACycleHasItsPhasesInOrder) {
    Heap heap{flags(on_request)};
    const Journal journal{heap};
    heap.collect();
    EXPECT_THAT(journal.titles(), ElementsAre("Pause Young (Concurrent Start): System.gc()",
                                              "Pause Remark", "Pause Cleanup"));
    EXPECT_THAT(journal.titles(Event::Kind::phase),
                ElementsAre("Concurrent Scan Root Regions", "Concurrent Mark",
                            "Concurrent Scrub Regions", "Concurrent Rebuild Remembered Sets"));
}

TEST_P(G1, TheLogHasHotSpotsForm) {
    testing::internal::CaptureStdout();
    Heap{flags(on_request) + "-Xlog:gc"}.collect();
    EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::ContainsRegex(R"(Using G1
.*GC\(0\) Pause Young \(Concurrent Start\) \(System.gc\(\)\) 0M->0M\(16M\) [0-9.]+ms
.*GC\(1\) Concurrent Mark Cycle
.*GC\(1\) Pause Remark 0M->0M\(16M\) [0-9.]+ms
.*GC\(1\) Pause Cleanup 0M->0M\(16M\) [0-9.]+ms
.*GC\(1\) Concurrent Mark Cycle [0-9.]+ms
)"));
}

TEST_P(G1, G1PrintHeapRegions) {
    testing::internal::CaptureStdout();
    {
        Heap heap{flags(on_request) + "-XX:+G1PrintHeapRegions"};
        const Root list = make_old_list(heap, 10);
    }
    EXPECT_THAT(testing::internal::GetCapturedStdout(),
                testing::MatchesRegex(R"([^ ]* G1HR ALLOC\(EDEN\) #0
[^ ]* G1HR CLEANUP\(FREE\) #0
[^ ]* G1HR ALLOC\(OLD\) #1
)"));
}

TEST_P(G1, G1HeapRegionSizeDecidesWhatIsHumongous) {
    const auto is_humongous = [](const char* size, std::size_t bytes) {
        const Heap heap{flags("-Xmx32m -XX:G1HeapRegionSize=") + size};
        return is_old(heap, make_array<char>(bytes - 16));
    };
    EXPECT_TRUE(is_humongous("1m", 512 * kb));
    EXPECT_FALSE(is_humongous("1m", 512 * kb - 8));
    EXPECT_FALSE(is_humongous("3m", 2 * mb - 8));
    EXPECT_THROW(is_humongous("16m", kb), OptionError);
}

TEST_P(G1, CleanupFreesEmptyRegions) {
    Heap heap{flags(on_request)};
    make_old_list(heap, long_length);
    HeldCycle cycle{heap, Starter::collect};
    cycle.run_to(Phase::cleanup);
    EXPECT_GE(taken_bytes(heap), long_length * node_bytes);
    cycle.run_to(Phase::rebuild);
    EXPECT_EQ(taken_bytes(heap), 0U);
}

TEST_P(G1, MixedPausesCompactUntilTheWasteIsTolerable) {
    const auto left = [](const char* percent) {
        Heap heap{flags(on_request) + "-XX:G1HeapWastePercent=" + percent};
        const Root list = make_old_list(heap, long_length, 8);
        collect_and_mix(heap);
        EXPECT_TRUE(is_list(list, long_length));
        return taken_bytes(heap) - long_length * node_bytes;
    };
    EXPECT_LT(left("0"), 256 * kb);
    EXPECT_NEAR(left("10"), 0.1 * 16 * mb, 256 * kb);
    EXPECT_GE(left("50"), 7 * long_length * node_bytes);
}

TEST_P(G1, G1MixedGCCountTargetIsTheNumberOfMixedPauses) {
    for (const int target : {2, 6}) {
        Heap heap{flags(on_request) +
                  "-XX:G1HeapWastePercent=0 -XX:G1MixedGCCountTarget=" + std::to_string(target)};
        const Root list = make_old_list(heap, long_length, 8);
        EXPECT_EQ(collect_and_mix(heap), target);
    }
}

TEST_P(G1, AMixedPauseFindsReferencesMadeAtAnyTime) {
    Heap heap{flags(on_request) + "-XX:G1HeapWastePercent=0"};
    const Root list = make_old_list(heap, long_length, 8);
    const Root holders{make_array<Ref<Node>>(long_length)};
    Blocks pinned_holders;
    auto refer_next = [&, part = std::size_t{0}]() mutable {
        std::size_t index = 0;
        for (Node* node = list; node != nullptr; node = node->next, ++index) {
            (*holders)[index] = index % 8 == part ? node : (*holders)[index].get();
        }
        pinned_holders.emplace_back(make_pinned<Node>(0, list.get()));
        ++part;
    };
    HeldCycle cycle{heap, Starter::collect};
    for (const Phase phase : phases_of(heap)) {
        cycle.run_to(phase);
        refer_next();
    }
    cycle.finish();
    const Address before = address_of(list.get());
    refer_next();
    heap.collect_young(Stacks::ignore);
    refer_next();
    finish_mixing(heap);

    EXPECT_NE(address_of(list.get()), before);
    const Node* expected = list;
    for (const Node* node : *holders) {
        ASSERT_EQ(node, std::exchange(expected, expected->next));
    }
    for (const Root<void>& holder : pinned_holders) {
        EXPECT_EQ(static_cast<Node*>(holder.get())->next, list);
    }
}

TEST_P(G1, AMixedPauseLeavesAPinnedObjectInPlace) {
    Heap heap{flags(on_request) + "-XX:G1HeapWastePercent=0 -XX:G1MixedGCCountTarget=1"};
    const Root list = make_old_list(heap, long_length, 8);
    heap.collect(Stacks::ignore);
    const Journal journal{heap};
    const Node* const pinned = list->next;
    heap.collect_young();
    EXPECT_EQ(journal.count(mixed), 1);
    EXPECT_EQ(pinned, list->next);
    EXPECT_TRUE(is_list(list, long_length));
}

struct Holder {
    Ref<Array<char>> array;
    using Fields = tenure::Fields<Holder, &Holder::array>;
};

TEST_P(G1, AYoungPauseFreesAHumongousDataArrayOnceItIsDead) {
    for (const bool compact_first : {false, true}) {
        Heap heap{flags(on_request) +
                  "-XX:-ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=3"};
        const auto megabytes_after_young = [&] {
            heap.collect_young(Stacks::ignore);
            return heap.stats().used_bytes / mb;
        };
        Root by_root{make_array<char>(mb)};
        const Root old{make_pinned<Holder>(make_array<char>(mb))};
        const Root young{make<Holder>(make_array<char>(mb))};
        make_array<char>(mb);
        EXPECT_EQ(megabytes_after_young(), 3U);
        if (compact_first) {
            heap.collect(Stacks::ignore);
        }
        EXPECT_EQ(megabytes_after_young(), 3U);
        old->array = nullptr;
        EXPECT_EQ(megabytes_after_young(), 2U);
        young->array = nullptr;
        EXPECT_EQ(megabytes_after_young(), 1U);
        const char* const on_stack = by_root->data() + mb / 2;
        by_root = nullptr;
        heap.collect_young();
        EXPECT_EQ(*opaque(on_stack), 0);
        EXPECT_EQ(heap.stats().used_bytes / mb, 1U);
        EXPECT_EQ(megabytes_after_young(), 0U);
    }
}

TEST_P(G1, AHumongousAllocationStartsACycle) {
    Heap heap{flags(on_request) + "-XX:InitiatingHeapOccupancyPercent=25"};
    const Journal journal{heap};
    const Blocks blocks = hold(6 * mb, mb);
    EXPECT_THAT(journal.titles(),
                Contains("Pause Young (Concurrent Start): G1 Humongous Allocation"));
}

TEST_P(G1, RefinementEmptiesTheCardTableWithoutAPause) {
    constexpr std::size_t slots = 200'000;
    Heap heap{flags(on_request) + "-XX:MaxGCPauseMillis=1"};
    const Root array{make_array<Ref<void>>(slots)};
    const Root target{make_array<char>(mb)};
    const std::uint64_t pauses = heap.stats().pause_count;
    std::ranges::fill(*array, target.get());
    (*array)[1] = make<Node>(7);

    const Pin pin{array};
    const detail::HeapMemory& memory = internals(heap).memory;
    const auto* const first = reinterpret_cast<const detail::RefWord*>(array->data());
    EXPECT_TRUE(eventually([&] { return memory.noted.contains(first); }));
    EXPECT_EQ(heap.stats().pause_count, pauses);

    (*array)[0] = make<Node>(8);
    heap.collect_young(Stacks::ignore);
    EXPECT_EQ(static_cast<Node*>((*array)[0].get())->value, 8);
    EXPECT_EQ(static_cast<Node*>((*array)[1].get())->value, 7);
}

TEST_P(G1, ACycleEndsWhileThreadsKeepRefinementBusy) {
    Heap heap{flags(on_request) + "-XX:MaxGCPauseMillis=1 -XX:-VerifyBeforeGC -XX:-VerifyAfterGC"};
    const Root list = make_old_list(heap, long_length);
    std::atomic<bool> collected{false};
    std::atomic<int> rounds{0};
    const auto write = [&] {
        auto* const array = make_array<Ref<Node>>(100'000);
        for (; !collected; ++rounds) {
            std::ranges::fill(*array, list.get());
        }
    };
    const std::array writers{attached_thread(heap, write), attached_thread(heap, write)};
    EXPECT_TRUE(eventually([&] { return rounds > 2; }));
    heap.collect();
    collected = true;
    EXPECT_EQ(heap.stats().old_collections, 1U);
}

TEST_P(G1, MixedPausesGetRoomBesideALargeEden) {
    Heap heap{flags(on_request) + "-Xmn12m -XX:G1HeapWastePercent=0"};
    const Root ballast{make_array<char>(4 * mb)};
    const Root list = make_old_list(heap, long_length, 8);
    heap.collect(Stacks::ignore);
    const Journal journal{heap};
    make_garbage(12 * mb);
    EXPECT_EQ(journal.events().at(0).name, mixed);
}

TEST_P(G1, ShortLivedHumongousArraysJustBelowTheThresholdCauseFewPauses) {
    Heap heap{flags(on_request) + "-XX:InitiatingHeapOccupancyPercent=50"};
    const Root ballast{make_array<char>(8 * mb - 256 * kb)};
    heap.collect_young(Stacks::ignore);
    for (int i = 0; i < 200; ++i) {
        make_array<char>(40 * kb);
    }
    EXPECT_LT(heap.stats().young_collections, 40U);
}

TEST_P(G1, RememberedSetsGiveUpARegionRatherThanOutgrowTheirShare) {
    Heap heap{flags(on_request) + "-XX:G1HeapWastePercent=0"};
    const Root list = make_old_list(heap, long_length, 8);
    // Each card of the array points into every region of the list.
    const Root array{make_array<Ref<Node>>(3 * mb / 8)};
    std::size_t index = 0;
    for (Node* node = list; node != nullptr; node = node->next, ++index) {
        for (std::size_t card = 0; index % 320 == 0 && card < array->size() / 64; ++card) {
            (*array)[card * 64 + index / 320] = node;
        }
    }
    collect_and_mix(heap);
    EXPECT_NEAR(internals(heap).memory.sets.peak_bytes(), 0.03 * 16 * mb, kb);
    EXPECT_TRUE(is_list(list, long_length));
}

TEST_P(G1, G1ReservePercentKeepsEdenOutOfThatRoom) {
    const auto eden = [](const char* percent) {
        Heap heap{flags(on_request) + "-XX:NewRatio=1 -XX:G1ReservePercent=" + percent};
        const Root ballast{make_array<char>(8 * mb)};
        const Journal journal{heap};
        while (heap.stats().young_collections < 3) {
            make_garbage(64 * kb);
        }
        return journal.events().at(2).used_before - 8 * mb;
    };
    EXPECT_GT(eden("0"), 5 * mb);
    EXPECT_LT(eden("25"), 4 * mb + 64 * kb);
}

} // namespace
} // namespace tenure::test
