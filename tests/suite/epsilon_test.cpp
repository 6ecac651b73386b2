#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"

#include <filesystem>
#include <sys/wait.h>
#include <unistd.h>

// The common suite expects collections, so all that Epsilon shares with the others is tested here.

namespace tenure::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string with_epsilon(const std::string& others = "") {
    return "-XX:+UseEpsilonGC -Xmx16m " + others;
}

/// Returns the message of the OutOfMemory that ends it.
template <class Allocate>
std::string allocate_until_full(Allocate allocate) {
    try {
        for (;;) {
            opaque(allocate());
        }
    } catch (const OutOfMemory& error) {
        return error.what();
    }
}

struct Printed {
    std::string output;
    std::string warnings;
};

Printed printed_by_epsilon(const std::string& others) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    Heap{with_epsilon(others)}.collect();
    return {testing::internal::GetCapturedStdout(), testing::internal::GetCapturedStderr()};
}

TEST(Epsilon, IsSelectedAndNamedButNotListed) {
    const Heap heap{Options{.collector = Collector::epsilon, .max_heap_bytes = 16 * mb}};
    EXPECT_EQ(heap.collector(), Collector::epsilon);
    EXPECT_EQ(help_for(Collector::epsilon).name, "Epsilon");
    EXPECT_EQ(help_for(Collector::epsilon).flag, "-XX:+UseEpsilonGC");
    EXPECT_TRUE(only({Collector::epsilon}).empty());
    EXPECT_THROW((void)help_for(Collector{99}), OptionError);
}

TEST(Epsilon, UsesUpTheHeapAndSaysWhyItFails) {
    for (const char* buffers : {"", "-XX:-UseTLAB", "-XX:TLABSize=2k -XX:+AlwaysPreTouch"}) {
        Heap heap{with_epsilon(buffers)};
        const Root<Node> list{make_list(1000)};
        EXPECT_THAT(allocate_until_full([] { return make<Node>(); }),
                    HasSubstr("the heap is full, and its collector never frees memory"));
        EXPECT_GT(heap.stats().used_bytes, 16 * mb / 100 * 99);
        EXPECT_LE(heap.stats().committed_bytes, 16 * mb);
        EXPECT_TRUE(is_list(list.get(), 1000));
        heap.verify();
    }
}

TEST(Epsilon, ImmovableObjectsUseUpTheHeap) {
    Heap heap{with_epsilon()};
    allocate_until_full([] { return make_pinned<Node>(); });
    EXPECT_GT(heap.stats().use.old.used, 16 * mb / 100 * 98);
    heap.verify();
}

TEST(Epsilon, SmallObjectsGetWhatHumongousOnesLeave) {
    Heap heap{with_epsilon()};
    allocate_until_full([] { return make_array<char>(70 * kb); });
    allocate_until_full([] { return make<Node>(); });
    EXPECT_GT(heap.stats().used_bytes, 16 * mb / 100 * 90);
    heap.verify();
}

TEST(Epsilon, RequestsToCollectMoveNothingAndClearNothing) {
    Heap heap{with_epsilon()};
    const Root<Node> kept{make<Node>()};
    const Address address = address_of(kept.get());
    const Root<Weak<Node>> weak{make<Weak<Node>>(make<Node>(7))};
    make_garbage(4 * mb);
    const std::size_t used = heap.stats().used_bytes;
    heap.collect(Stacks::ignore);
    heap.collect_young(Stacks::ignore);

    const Stats stats = heap.stats();
    EXPECT_EQ(stats.used_bytes, used);
    EXPECT_EQ(stats.young_collections + stats.old_collections + stats.pause_count, 0U);
    EXPECT_EQ(address_of(kept.get()), address);
    ASSERT_NE(weak->get(), nullptr);
    EXPECT_EQ(weak->get()->value, 7);
}

TEST(Epsilon, WhatWouldTriggerACollectionGoesOnWithoutOne) {
    Heap heap{with_epsilon("-Xmx64m")};
    Node* const node = make<Node>();
    for (int count = 0; count < 300'000; ++count) {
        make<Weak<Node>>(node);
    }
    const std::vector<ExternalMemory> declared(1000, ExternalMemory{16 * mb});
    EXPECT_EQ(heap.stats().young_collections + heap.stats().old_collections, 0U);
    heap.verify();
}

TEST(Epsilon, OldObjectsMayPointToYoungOnes) {
    Heap heap{with_epsilon("-Xcheck:refs")};
    const Root<Node> fixed{make_pinned<Node>()};
    const Root<Array<Ref<Node>>> humongous{make_array<Ref<Node>>(100'000)};
    for (std::size_t index = 0; index < humongous->size(); index += 7) {
        fixed->next = make<Node>();
        (*humongous)[index] = fixed->next;
    }
    EXPECT_GT(heap.stats().use.humongous_bytes, 0U);
    heap.verify();
}

TEST(Epsilon, ThreadsShareAMonitorAndFillTheHeapWhileItIsVerified) {
    Heap heap{with_epsilon()};
    const Root<Node> counter{make<Node>()};
    std::vector<std::jthread> threads;
    for (int count = 0; count < 4; ++count) {
        threads.push_back(attached_thread(heap, [&] {
            for (int turn = 0; turn < 10'000; ++turn) {
                const Synchronized lock{counter};
                counter->next = make<Node>(++counter->value);
            }
            Synchronized lock{counter};
            lock.notify_all();
            lock.wait([&] { return counter->value == 40'000; });
        }));
    }
    heap.verify();
    threads.clear();
    EXPECT_EQ(counter->next->value, 40'000);

    for (int count = 0; count < 4; ++count) {
        threads.push_back(attached_thread(heap, [&] {
            allocate_until_full([] { return make<Node>(); });
            EXPECT_GT(heap.stats().used_bytes, 16 * mb / 100 * 98);
        }));
    }
    heap.verify();
    threads.clear();
    heap.verify();
}

TEST(Epsilon, DestructorsRunAtTheHeapsEnd) {
    for (const char* runner : {"", "-XX:-UseFinalizerThread"}) {
        std::atomic<int> deaths{0};
        {
            Heap heap{with_epsilon(runner)};
            for (int count = 0; count < 5000; ++count) {
                make<Mortal>(deaths);
            }
            reclaim(heap);
            EXPECT_EQ(deaths, 0);
        }
        EXPECT_EQ(deaths, 5000);
    }
}

TEST(Epsilon, ToolsSeeWhatIsReachable) {
    Heap heap{with_epsilon()};
    const Root<Node> list{make_list(1000)};
    const std::vector<TypeUse> types = heap.histogram();
    ASSERT_EQ(types.size(), 1U);
    EXPECT_EQ(types.front().count, 1000U);
    EXPECT_EQ(heap.size_of(list.get()).deep_count, 1000U);

    const std::filesystem::path dump =
        testing::TempDir() + "epsilon-" + std::to_string(getpid()) + ".hprof";
    heap.dump(dump);
    EXPECT_GT(std::filesystem::file_size(dump), 1000 * sizeof(Node));
    std::filesystem::remove(dump);
}

TEST(Epsilon, AForkedChildGoesOnWithTheHeap) {
    Heap heap{with_epsilon()};
    const Root<Node> list{make_list(1000)};
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
        allocate_until_full([] { return make<Node>(); });
        heap.verify();
        _exit(is_list(list.get(), 1000) ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
    EXPECT_TRUE(is_list(make_list(1000), 1000));
    heap.verify();
}

TEST(Epsilon, StartsNoThread) {
    const std::size_t before = thread_count();
    const Heap heap{with_epsilon("-Xmx256m")};
    make_garbage(32 * mb);
    EXPECT_LE(thread_count(), before);
}

TEST(Epsilon, EveryLogNamesItAndHasNoEvents) {
    for (const char* log : {"-Xlog:gc", "-verbose:gc", "-XX:+PrintGC"}) {
        const Printed printed = printed_by_epsilon(log);
        EXPECT_THAT(printed.output, testing::EndsWith("[gc] Using Epsilon\n")) << log;
        EXPECT_EQ(printed.warnings, "") << log;
    }
    EXPECT_THAT(printed_by_epsilon("-XX:+PrintGCDetails").output,
                AllOf(HasSubstr("Heap Max Capacity: 16M"), Not(HasSubstr("Workers"))));
}

TEST(Epsilon, WarnsOnceOfEachFlagThatDoesNotApply) {
    for (const std::string flag :
         {"-Xmn32m", "-XX:ParallelGCThreads=2", "-XX:+PrintGCTimeStamps", "-XX:+VerifyAfterGC",
          "-XX:GCStressInterval=1", "-XX:+UseStringDeduplication", "-XX:IdleGCDelay=1"}) {
        const std::string warnings = printed_by_epsilon(flag).warnings;
        EXPECT_THAT(warnings, HasSubstr(flag + "' does not apply to Epsilon"));
        EXPECT_EQ(std::ranges::count(warnings, '\n'), 1) << warnings;
    }
}

} // namespace
} // namespace tenure::test
