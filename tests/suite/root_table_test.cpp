#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <cstring>
#include <mutex>
#include <set>
#include <sys/mman.h>
#include <unistd.h>

namespace tenure::test {
namespace {

TENURE_SUITE(ManyRoots);

using NodeRoots = std::vector<Root<Node>>;

NodeRoots make_numbered_roots(long count) {
    NodeRoots roots;
    for (long value = 0; value < count; ++value) {
        roots.emplace_back(make<Node>(value));
    }
    return roots;
}

bool are_numbered(const NodeRoots& roots) {
    long value = 0;
    return std::ranges::all_of(roots, [&](const Node* node) { return node->value == value++; });
}

/// The system's page that holds a Root's slot.
char* memory_page_of(const Root<Node>& root) {
    char* slot = nullptr;
    std::memcpy(&slot, static_cast<const void*>(&root), sizeof slot);
    return slot - reinterpret_cast<std::uintptr_t>(slot) % static_cast<std::size_t>(getpagesize());
}

void collect_young_until_all_is_old(Heap& heap) {
    constexpr int oldest_age = 15;
    for (int age = 0; age <= oldest_age + 2; ++age) {
        heap.collect_young(Stacks::ignore);
    }
}

TEST_P(ManyRoots, AYoungCollectionDoesNotReadThoseToOldObjects) {
    Heap heap{flags("-Xms256m -Xmx256m -XX:IdleGCDelay=0")};
    NodeRoots roots = make_numbered_roots(10'000);
    collect_young_until_all_is_old(heap);

    char* const unreadable = memory_page_of(roots[5000]);
    ASSERT_EQ(mprotect(unreadable, 1, PROT_NONE), 0);
    roots.front() = make<Node>(0);
    heap.collect_young(Stacks::ignore);
    ASSERT_EQ(mprotect(unreadable, 1, PROT_READ | PROT_WRITE), 0);
    EXPECT_TRUE(are_numbered(roots));
}

TEST_P(ManyRoots, OnesThatArePointedAtYoungObjectsAreFollowedAtEveryAge) {
    Heap heap{flags("-Xmx16m -XX:+VerifyAfterGC -XX:ParallelGCThreads=3")};
    NodeRoots roots = make_numbered_roots(3000);
    collect_young_until_all_is_old(heap);
    for (std::size_t round = 0; round < 20; ++round) {
        for (std::size_t i = round; i < roots.size(); i += 23) {
            roots[i] = make<Node>(static_cast<long>(i));
        }
        if (round == 10) {
            heap.collect(Stacks::ignore);
        }
        heap.collect_young(Stacks::ignore);
        make_garbage(100 * kb);
    }
    EXPECT_TRUE(are_numbered(roots));
}

// A full pause leaves the region of a pinned object to eden if it slides nothing there.
TEST_P(ManyRoots, OneWhoseOldTargetBecomesYoungAgainIsFollowed) {
    Heap heap{flags("-Xmx16m -XX:+VerifyAfterGC")};
    Blocks ballast = hold(3 * mb);
    const NodeRoots roots = make_numbered_roots(1);
    Blocks more_ballast = hold(3 * mb);
    collect_young_until_all_is_old(heap);
    ballast.clear();
    more_ballast.clear();
    out_of_line([&] {
        const Pin pin{roots[0]};
        heap.collect();
    });
    collect_young_until_all_is_old(heap);
    make_garbage(8 * mb);
    EXPECT_TRUE(are_numbered(roots));
}

TEST_P(ManyRoots, OneAloneKeepsAHumongousArrayThroughYoungCollections) {
    Heap heap{flags("-Xmx32m -XX:+VerifyAfterGC")};
    const Root numbers = make_array<long>(400 * kb);
    (*numbers)[7] = 42;
    for (int round = 0; round < 2; ++round) {
        collect_young_until_all_is_old(heap);
        std::ranges::fill(*make_array<long>(400 * kb), -1);
        EXPECT_EQ((*numbers)[7], 42);
        heap.collect(Stacks::ignore);
    }
}

TEST_P(ManyRoots, SlotsThatOtherThreadsFreeAreReused) {
    const Heap heap{flags()};
    std::set<char*> pages;
    const Root survivor = make<Node>(-1);
    for (int round = 0; round < 50; ++round) {
        NodeRoots roots = make_numbered_roots(4000);
        ASSERT_TRUE(are_numbered(roots));
        for (const Root<Node>& root : roots) {
            pages.insert(memory_page_of(root));
        }
        std::jthread{[&] { roots.clear(); }}.join();
    }
    EXPECT_LE(pages.size(), 40);
    EXPECT_EQ(survivor->value, -1);
}

TEST_P(ManyRoots, ThreadsMakeSwapAndDestroyThemDuringCollections) {
    Heap heap{flags("-Xmx16m -XX:ParallelGCThreads=2 -XX:ConcGCThreads=2")};
    std::mutex lock;
    NodeRoots shared = make_numbered_roots(1500);
    std::atomic<int> working = 3;
    std::vector<std::jthread> threads;
    while (threads.size() < 3) {
        threads.push_back(attached_thread(heap, [&] {
            for (int round = 0; round < 40; ++round) {
                NodeRoots own = make_numbered_roots(1500);
                const NodeRoots copies{own.begin(), own.begin() + 100};
                make_garbage(200 * kb);
                {
                    const std::lock_guard guard{lock};
                    own.swap(shared);
                }
                EXPECT_TRUE(are_numbered(own) && are_numbered(copies));
            }
            --working;
        }));
    }
    for (int round = 1; round <= 100 && working != 0; ++round) {
        round % 8 == 0 ? heap.collect() : heap.collect_young();
    }
    threads.clear();
    heap.verify();
    EXPECT_TRUE(are_numbered(shared));
}

TEST_P(ManyRoots, EachPageGoesWithItsLastRootAfterTheHeap) {
    NodeRoots roots;
    std::jthread destroyer;
    {
        const Heap heap{flags()};
        roots = make_numbered_roots(5000);
        destroyer =
            std::jthread{[racing = make_numbered_roots(5000)]() mutable { racing.clear(); }};
    }
    destroyer.join();
    char* const page = memory_page_of(roots.front());
    const auto is_mapped = [&] { return msync(page, 1, MS_ASYNC) == 0; };
    roots.resize(1);
    EXPECT_TRUE(is_mapped());
    EXPECT_EQ(roots.front(), nullptr);
    roots.clear();
    EXPECT_FALSE(is_mapped());
}

} // namespace
} // namespace tenure::test
