#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <mutex>

// Registered finalizers, the pace of finalization, and memory outside the heap.

namespace tenure::test {
namespace {

TENURE_SUITE(Finalization);

TEST_P(Finalization, AFinalizerRunsOnceOnAnotherThreadAndFindsItsObjectWhole) {
    Heap heap{flags()};
    std::vector<std::pair<bool, bool>> runs;
    Root list = make_list(10);
    register_finalizer(list, [&, maker = std::this_thread::get_id()](Node* dead) {
        runs.emplace_back(is_list(dead, 10), std::this_thread::get_id() != maker);
    });
    churn(heap, Stacks::ignore);
    heap.run_finalizers();
    EXPECT_TRUE(runs.empty());
    list = nullptr;
    reclaim(heap);
    reclaim(heap);
    EXPECT_THAT(runs, testing::ElementsAre(std::pair{true, true}));
    EXPECT_EQ(heap.stats().used_bytes, 0U);
}

TEST_P(Finalization, AYoungCollectionFindsAYoungObject) {
    Heap heap{flags()};
    std::atomic<bool> whole{false};
    register_finalizer(make_list(10), [&](Node* dead) { whole = is_list(dead, 10); });
    heap.collect_young(Stacks::ignore);
    heap.run_finalizers();
    EXPECT_TRUE(whole);
}

TEST_P(Finalization, AFinalizerMayAllocateLockCollectAndResurrect) {
    Heap heap{flags()};
    Root<Node> saved;
    int runs = 0;
    register_finalizer(make_list(10), [&](Node* dead) {
        const Synchronized lock{dead};
        churn(heap);
        heap.run_finalizers();
        saved = make<Node>(11, dead);
        ++runs;
    });
    reclaim(heap);
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(is_list(saved, 11));
    saved = nullptr;
    reclaim(heap);
    EXPECT_EQ(runs, 1);
}

TEST_P(Finalization, OneThatThrowsGetsAWarningAndTheRestRun) {
    Heap heap{flags()};
    int runs = 0;
    for (int i = 0; i < 2; ++i) {
        register_finalizer(make<Node>(), [&](Node*) {
            if (++runs == 1) {
                throw std::runtime_error{"100% broken"};
            }
        });
    }
    testing::internal::CaptureStderr();
    reclaim(heap);
    EXPECT_EQ(testing::internal::GetCapturedStderr(),
              "tenure: warning: a finalizer threw: 100% broken\n");
    EXPECT_EQ(runs, 2);
}

TEST_P(Finalization, TheHeapsEndDestroysAFinalizerWithoutRunningIt) {
    const auto runs = std::make_shared<int>(0);
    {
        const Heap heap{flags()};
        const Root node = make<Node>();
        register_finalizer(node, [runs](Node*) { ++*runs; });
    }
    EXPECT_EQ(*runs, 0);
    EXPECT_EQ(runs.use_count(), 1);
}

struct CollectsAtItsEnd {
    explicit CollectsAtItsEnd(Heap& own) : heap{own} {}
    ~CollectsAtItsEnd() { heap.collect(Stacks::ignore); }
    CollectsAtItsEnd(const CollectsAtItsEnd&) = delete;
    CollectsAtItsEnd& operator=(const CollectsAtItsEnd&) = delete;

    Heap& heap;
    using Fields = tenure::Fields<CollectsAtItsEnd>;
};

TEST_P(Finalization, ACollectionAtTheHeapsEndFinalizesNothing) {
    std::atomic<int> runs{0};
    {
        Heap heap{flags()};
        make<CollectsAtItsEnd>(heap);
        register_finalizer(make<Node>(), [&](Node*) { ++runs; });
    }
    EXPECT_EQ(runs, 0);
}

TEST_P(Finalization, WithoutUseFinalizerThreadTheyRunOnlyWhereTheHostAsks) {
    std::atomic<int> deaths{0};
    {
        Heap heap{flags("-Xmx16m -XX:-UseFinalizerThread")};
        std::thread::id runner;
        register_finalizer(make<Node>(), [&](Node*) { runner = std::this_thread::get_id(); });
        make<Mortal>(deaths);
        churn(heap, Stacks::ignore);
        EXPECT_EQ(runner, std::thread::id{});
        EXPECT_EQ(deaths, 0);
        const Node* const local = make_list(10);
        heap.run_finalizers();
        EXPECT_EQ(runner, std::this_thread::get_id());
        EXPECT_EQ(deaths, 1);
        EXPECT_TRUE(is_list(local, 10));
        make<Mortal>(deaths);
    }
    EXPECT_EQ(deaths, 2);
}

// How short the queue stays is tested on the policy alone. Here the finalizer thread is blocked
// until the heap has been filled, which leaves only the wait for a full heap to prevent
// OutOfMemory.
TEST_P(Finalization, ALoopThatOutrunsTheFinalizerDoesNotRunOutOfMemory) {
    std::atomic<std::size_t> finalized{0};
    Heap heap{flags("-Xmx4m")};
    const std::size_t count = 16'000;
    const auto is_full = [&] { return heap.stats().old_collections != 0; };
    std::atomic<bool> was_full{false};
    for (std::size_t made = 0; made < count; ++made) {
        register_finalizer(make_array<char>(kb), [&](Array<char>*) {
            while (!was_full && !is_full()) {
                std::this_thread::sleep_for(std::chrono::milliseconds{1});
            }
            was_full = true;
            ++finalized;
        });
    }
    reclaim(heap);
    reclaim(heap);
    EXPECT_EQ(finalized, count);
}

TEST_P(Finalization, AFinalizerThatWaitsForTheMakersLockCausesNoDeadlock) {
    Heap heap{flags()};
    std::mutex mutex;
    int finalized = 0;
    {
        const std::lock_guard held{mutex};
        for (int made = 0; made < 4000; ++made) {
            register_finalizer(make<Node>(), [&](Node*) {
                const std::lock_guard lock{mutex};
                ++finalized;
            });
            if (made == 2000) {
                heap.collect_young();
            }
        }
    }
    reclaim(heap);
    reclaim(heap);
    EXPECT_EQ(finalized, 4000);
}

/// Only claims its memory, and counts how much is claimed.
struct Claim {
    static constexpr std::size_t bytes = 10 * mb;
    explicit Claim(std::atomic<std::size_t>& counter) : total{counter} { total += bytes; }
    ~Claim() { total -= bytes; }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    std::atomic<std::size_t>& total;
    ExternalMemory external{bytes};
    using Fields = tenure::Fields<Claim>;
};

TEST_P(Finalization, ExternalMemoryBringsOnCollections) {
    std::atomic<std::size_t> total{0};
    Heap heap{flags("-Xmx256m -XX:+DisableExplicitGC")};
    std::size_t most = 0;
    for (int i = 0; i < 300; ++i) {
        make<Claim>(total);
        heap.run_finalizers(); // so the speed of the finalizer thread does not matter
        most = std::max(most, total.load());
    }
    EXPECT_LT(most, 200 * mb);
}

TEST_P(Finalization, LiveExternalMemoryCostsFewCollections) {
    std::atomic<std::size_t> total{0};
    const Heap heap{flags()};
    Blocks kept;
    for (int i = 0; i < 1000; ++i) {
        kept.emplace_back(make<Claim>(total));
    }
    EXPECT_LE(heap.stats().old_collections, 8U);
}

TEST_P(Finalization, ExternalMemoryFollowsMovesAndResizingAndMayOutliveTheHeap) {
    ExternalMemory outliving;
    const Heap heap{flags()};
    for (int i = 0; i < 100; ++i) {
        ExternalMemory memory{mb};
        memory.resize(20 * mb);
        outliving = std::move(memory);
        outliving.resize(10 * mb);
    }
    EXPECT_EQ(outliving.bytes(), 10 * mb);
    EXPECT_EQ(heap.stats().old_collections, 0U);
}

} // namespace
} // namespace tenure::test
