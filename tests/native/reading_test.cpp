// Memory that is large enough for its writes to be tracked, so that most pauses skip most of it.
#include "scanned.hpp"
#include "support/sanitizers.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

namespace tenure::test {
namespace {

TENURE_SUITE(ScannedPages);

/// One pointer to a page, in 4 MB.
struct Spread {
    struct alignas(4096) Slot {
        Slot& operator=(Node* target) {
            node = target;
            return *this;
        }
        operator Node*() const { return node; }
        Node* node = nullptr;
    };

    /// Enough for every page to have been read and protected.
    static void settle(Heap& heap) {
        for (int round = 0; round < 18; ++round) {
            heap.collect_young(Stacks::ignore);
        }
    }

    void expect_new_nodes_to_stay(Heap& heap) {
        fill_with_nodes(slots);
        collect_without_stacks(heap);
        EXPECT_EQ(count_damaged(slots), 0U);
    }

    ScannedVector<Slot> slots{1000};
};

TEST_P(ScannedPages, AWriteToOneThatWasIdleIsSeen) {
    Heap heap{flags("-Xmx32m")};
    Spread spread;
    Spread::settle(heap);
    spread.expect_new_nodes_to_stay(heap);
}

TEST_P(ScannedPages, OneThatPointsToAYoungObjectIsReadAgainThoughIdle) {
    Heap heap{flags("-Xmx32m")};
    Spread spread;
    fill_with_nodes(spread.slots);
    for (int round = 0; round < 20; ++round) {
        heap.collect_young(Stacks::ignore);
        make_garbage(mb / 2);
    }
    EXPECT_EQ(count_damaged(spread.slots), 0U);
}

TEST_P(ScannedPages, OneThatPointsToAnOldObjectCountsInEveryOldCollection) {
    for (const char* const style : {"", " -XX:+ExplicitGCInvokesConcurrent"}) {
        Heap heap{flags(std::string{"-Xmx32m"} + style)};
        Spread spread;
        out_of_line([&] {
            std::vector<Root<Node>> roots(2 * spread.slots.size());
            for (std::size_t index = 0; index < roots.size(); ++index) {
                const auto value = static_cast<long>(index / 2);
                roots[index] = make<Node>(value, make<Node>(-value));
            }
            Spread::settle(heap);
            heap.collect(Stacks::ignore);
            for (std::size_t index = 0; index < spread.slots.size(); ++index) {
                spread.slots[index] = roots[2 * index + 1].get();
            }
        });
        Spread::settle(heap);
        collect_without_stacks(heap);
        const Blocks over_what_was_freed = hold(4 * mb);
        collect_without_stacks(heap);
        EXPECT_EQ(count_damaged(spread.slots), 0U);
    }
}

TENURE_SUITE_FOR(ScannedCrowds,
                 only({Collector::serial, Collector::parallel, Collector::cms, Collector::g1}));

TEST_P(ScannedCrowds, GrowOldWhereTheyAre) {
    Heap heap{flags("-Xms64m -Xmx64m -XX:+VerifyAfterGC")};
    ScannedVector<Node*> nodes(50'000);
    std::ranges::generate(nodes, [] { return make<Node>(); });
    for (int round = 0; round < 4; ++round) {
        heap.collect_young(Stacks::ignore);
    }
    EXPECT_GT(heap.stats().use.old.used, nodes.size() * node_bytes / 2);
    long value = 0;
    for (Node* const node : nodes) {
        node->next = make<Node>(-(node->value = value++));
    }
    collect_without_stacks(heap);
    EXPECT_EQ(count_damaged(nodes), 0U);
}

TEST_P(ScannedPages, AnIdleOneKeepsAHumongousObjectThroughYoungCollections) {
    Heap heap{flags("-Xmx32m")};
    Spread spread;
    ScannedVector<Array<long>*> arrays(1);
    out_of_line([&] { (*(arrays[0] = make_array<long>(100'000)))[7] = 42; });
    Spread::settle(heap);
    Spread::settle(heap);
    const Blocks over_what_was_freed = hold(8 * mb, 800 * kb);
    EXPECT_EQ((*arrays[0])[7], 42);
}

TEST_P(ScannedPages, AHeapSeesTheWritesThatAnotherHasCollectedFirst) {
    Heap first{flags("-Xmx32m")};
    Spread spread;
    Spread::settle(first);
    fill_with_nodes(spread.slots);
    {
        Heap second{flags("-Xmx32m")};
        Spread::settle(second);
    }
    collect_without_stacks(first);
    EXPECT_EQ(count_damaged(spread.slots), 0U);
}

TEST_P(ScannedPages, ClosingTheTrackersDescriptorsLosesNothing) {
    Heap heap{flags("-Xmx32m")};
    Spread spread;
    Spread::settle(heap);
    std::vector<int> descriptors;
    for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/fd"}) {
        if (std::filesystem::read_symlink(entry).string().find("userfaultfd") !=
            std::string::npos) {
            descriptors.push_back(std::stoi(entry.path().filename()));
        }
    }
    std::ranges::for_each(descriptors, close);
    spread.expect_new_nodes_to_stay(heap);
}

TEST_P(ScannedPages, AForkedChildSeesItsOwnWrites) {
#ifdef TENURE_TEST_TSAN
    GTEST_SKIP() << "ThreadSanitizer cannot follow threads that start after a fork";
#endif
    Heap heap{flags("-Xmx32m")};
    Spread spread;
    Spread::settle(heap);
    const pid_t child = fork();
    if (child == 0) {
        spread.expect_new_nodes_to_stay(heap);
        _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
}

} // namespace
} // namespace tenure::test
