// What a heap takes from the machine, and gives back.
#include "collectors/idle_policy.hpp"
#include "host/hosts.hpp"

#include <latch>
#include <sys/resource.h>

namespace tenure::test {
namespace {

TENURE_SUITE(Footprints);

TEST_P(Footprints, AnEmptyHeapTakesUnderFourMegabytes) {
    const std::size_t before = resident_bytes();
    const Heap heap{self_sizing("")};
    let_other_threads_fall_asleep();
    EXPECT_LT(resident_bytes(), before + 4 * mb);
}

TEST_P(Footprints, ManyOldSlotsThatPointToOneYoungObjectMakeNoLongWorkList) {
    Heap heap{flags("-Xms256m -Xmx256m -XX:+AlwaysPreTouch")};
    const Root slots = make_array<Ref<Node>>(12 * mb);
    heap.collect();
    out_of_line([&] { std::ranges::fill(*slots, make<Node>(7)); });
    reset_peak();
    const std::size_t before = resident_bytes();
    heap.collect_young();
    EXPECT_LT(peak_resident_bytes(), before + 32 * mb);
    EXPECT_EQ((*slots)[12 * mb - 1]->value, 7);
}

TEST_P(Footprints, ASmallHeapWorksInAGigabyteOfAddressSpace) {
    const auto run = [] {
        const rlimit limit{1024 * mb, 1024 * mb};
        setrlimit(RLIMIT_AS, &limit);
        std::atomic<int> deaths{0};
        {
            Heap heap{flags("-Xmx64m -XX:ParallelGCThreads=16")};
            const Blocks blocks = hold(32 * mb);
            const Node* const list = make_list(1000, 64 * kb);
            use_everything(deaths);
            heap.collect();
            std::cerr << "whole: " << is_list(list, 1000) << '\n';
        }
        try {
            const Heap heap{flags("-Xmx1g")};
        } catch (const std::system_error& error) {
            std::cerr << error.what() << '\n';
        }
        _exit(0);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), "^whole: 1\n.*try a smaller -Xmx");
}

TEST_P(Footprints, GivingBackScatteredRegionsAddsNoMappings) {
    Heap heap{flags("-Xmx32m")};
    const std::size_t region = internals(heap).config.region_bytes;
    Blocks blocks = hold(200 * (region - kb), region - kb);
    heap.collect();
    const std::size_t committed = heap.stats().committed_bytes;
    const std::size_t before = mapping_count();
    for (std::size_t index = 0; index < blocks.size(); index += 2) {
        blocks[index] = nullptr;
    }
    reclaim(heap);
    EXPECT_LT(heap.stats().committed_bytes, committed - 90 * region);
    EXPECT_LT(mapping_count(), before + 10);
}

TEST_P(Footprints, AnIdleProgramsMemoryFallsBackAfterItsDataDies) {
    const std::size_t before = resident_bytes();
    Heap heap{flags("-Xmx512m -XX:IdleGCDelay=20")};
    Root<Array<Ref<Node>>> lists = make_array<Ref<Node>>(4096);
    out_of_line([&] {
        for (Ref<Node>& list : *lists) {
            list = make_list(1000);
        }
    });
    EXPECT_GT(resident_bytes(), before + 90 * mb);
    // What is left is scattered over all the regions.
    const Root<Array<Ref<Node>>> kept = make_array<Ref<Node>>(lists->size() / 32);
    out_of_line([&] {
        for (std::size_t index = 0; index < kept->size(); ++index) {
            (*kept)[index] = (*lists)[index * 32];
        }
    });
    lists = nullptr;
    EXPECT_TRUE(eventually([&] { return resident_bytes() < before + 20 * mb; }))
        << (resident_bytes() - before) / mb << " MB, committed "
        << heap.stats().committed_bytes / mb;
    EXPECT_TRUE(is_list(kept->at(1), 1000));
}

TEST(IdlePolicies, CollectEverMoreRarelyUntilTheProgramHasWorked) {
    const detail::Instant start = detail::Clock::now();
    detail::IdlePolicy policy{4s, start};
    std::vector<long> times;
    std::uint64_t allocated = 0;
    for (long second = 1; second <= 1000; ++second) {
        const bool busy = second < 10 || (second >= 200 && second < 210);
        allocated += busy ? 10 * mb : 10 * kb;
        const std::size_t spare = second < 230 ? 100 * mb : mb;
        if (const detail::IdlePolicy::Reading now{start + second * 1s, allocated, spare};
            policy.is_due(now)) {
            policy.collected(now);
            times.push_back(second);
        }
    }
    EXPECT_THAT(times, testing::ElementsAre(13, 17, 33, 97, 213, 217, 233));
}

TEST_P(Footprints, AThousandIdleThreadsNeitherWakeNorShrinkABusyOnesBuffers) {
    Heap heap{flags("-Xmx64m -Xmn16m")};
    const auto refills = [] {
        std::size_t count = 0;
        for (std::size_t node = 0; node < 400'000; ++node) {
            count += detail::thread_block.top + node_bytes > detail::thread_block.limit ? 1 : 0;
            make<Node>();
        }
        return count;
    };
    const std::size_t alone = refills();
    constexpr long count = 1000;
    std::latch attached{count};
    std::latch done{1};
    std::vector<std::jthread> threads;
    while (threads.size() < count) {
        threads.push_back(attached_thread(heap, [&] {
            const Node* const node = make_pinned<Node>(7);
            const Blocking blocking;
            attached.count_down();
            done.wait();
            EXPECT_EQ(node->value, 7);
        }));
    }
    attached.wait();
    const long waits = waits_of_other_threads();
    churn(heap);
    EXPECT_LT(refills(), 2 * alone);
    EXPECT_LT(waits_of_other_threads() - waits, count);
    done.count_down();
}

} // namespace
} // namespace tenure::test
