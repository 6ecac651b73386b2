#include "support/collector_test.hpp"
#include "support/scenario.hpp"

#include <unistd.h>

namespace tenure::test {
namespace {

TENURE_SUITE(RandomMutation);

constexpr const char* verified = " -XX:+VerifyBeforeGC -XX:+VerifyAfterGC";

unsigned more_threads_than_cores() { return std::thread::hardware_concurrency() + 2; }

std::string heap_of(std::size_t bytes) { return "-Xmx" + std::to_string(bytes); }

TEST_P(RandomMutation, RoomyHeap) { run({.flags = flags("-Xmx32m"), .operations = 150'000}); }

TEST_P(RandomMutation, RoomyHeapVerified) { run({.flags = flags("-Xmx16m") + verified}); }

TEST_P(RandomMutation, TightHeap) { run({.flags = flags("-Xmx3m"), .operations = 150'000}); }

TEST_P(RandomMutation, TightHeapVerified) { run({.flags = flags("-Xmx3m") + verified}); }

TEST_P(RandomMutation, SmallestHeap) {
    run({.flags = flags("-Xmx1m") + verified,
         .operations = 20'000,
         .mutator = {.live_bytes = 64 * kb, .humongous_bytes = 0}});
}

TEST_P(RandomMutation, LargeRegions) {
    run({.flags = flags("-Xms4m -Xmx256m") + verified,
         .operations = 20'000,
         .mutator = {.live_bytes = 6 * mb, .humongous_bytes = 600 * kb}});
}

TEST_P(RandomMutation, Stress) {
    run({.flags = flags("-Xmx4m -XX:GCStressInterval=97") + verified,
         .operations = 5000,
         .mutator = {.live_bytes = 256 * kb}});
}

TEST_P(RandomMutation, StressAtEveryAllocation) {
    run({.flags = flags("-Xmx2m -XX:GCStressInterval=1"),
         .operations = 200,
         .mutator = {.live_bytes = 64 * kb}});
}

TEST_P(RandomMutation, CheckRefsFindsNothingInACorrectProgram) {
    run({.flags = flags("-Xmx8m -Xcheck:refs"), .threads = 2, .operations = 5000});
}

TEST_P(RandomMutation, Profiled) {
    const std::string profile = testing::TempDir() + "random-" + std::to_string(getpid());
    run({.flags =
             flags("-Xmx8m -XX:HeapProfileInterval=1k -XX:HeapProfilePath=" + profile) + verified,
         .threads = 2,
         .operations = 20'000});
    EXPECT_TRUE(std::filesystem::remove(profile));
}

TEST_P(RandomMutation, ThreadsInARoomyHeap) {
    const unsigned threads = more_threads_than_cores();
    run({.flags = flags(heap_of(8 * mb * threads)),
         .threads = threads,
         .operations = 200'000 / threads});
}

TEST_P(RandomMutation, ThreadsInATightHeap) {
    const unsigned threads = more_threads_than_cores();
    run({.flags = flags(heap_of(3 * mb / 2 * threads)),
         .threads = threads,
         .operations = 200'000 / threads,
         .mutator = {.live_bytes = 512 * kb}});
}

TEST_P(RandomMutation, ThreadsVerified) {
    const unsigned threads = more_threads_than_cores();
    run({.flags = flags(heap_of(2 * mb * threads)) + verified,
         .threads = threads,
         .operations = 60'000 / threads,
         .mutator = {.live_bytes = 512 * kb}});
}

TEST_P(RandomMutation, ThreadsUnderStress) {
    const unsigned threads = more_threads_than_cores();
    run({.flags = flags(heap_of(mb * threads) + " -XX:GCStressInterval=211"),
         .threads = threads,
         .operations = 12'000 / threads,
         .mutator = {.live_bytes = 128 * kb}});
}

TEST_P(RandomMutation, TheSeedAloneDecidesTheGraph) {
    const auto objects_left = [](const std::string& heap_flags) {
        const Heap heap{heap_flags};
        RandomMutator mutator;
        mutator.step(scaled(10'000));
        return mutator.check();
    };
    EXPECT_EQ(objects_left(flags("-Xmx3m")), objects_left(flags("-Xmx64m")));
}

TEST(ShadowGraph, NoticesWrongDataALostEdgeAndASecondCopy) {
    const Heap heap{"-Xmx4m"};
    const auto finding = [](void (*damage)(Twin parent, Twin child)) -> std::string {
        ShadowGraph graph;
        const Twin child = graph.make(shapes::small, 0, 1, {});
        const Twin parent = graph.make(shapes::small, 0, 2, child);
        graph.set_root(0, parent);
        graph.set_root(1, child);
        damage(parent, child);
        try {
            return std::to_string(graph.compare_all()) + " objects";
        } catch (const GraphMismatch& mismatch) {
            return mismatch.what();
        }
    };
    using shapes::small;
    using testing::HasSubstr;
    EXPECT_EQ(finding([](Twin, Twin) {}), "2 objects");
    EXPECT_THAT(finding([](Twin, Twin child) { ++small.word(child.object, 0); }),
                HasSubstr("wrong data"));
    EXPECT_THAT(finding([](Twin parent, Twin) { small.edge(parent.object, 0) = nullptr; }),
                HasSubstr("lost edge"));
    EXPECT_THAT(
        finding([](Twin parent, Twin) { small.edge(parent.object, 0) = small.make(0, nullptr); }),
        HasSubstr("another copy"));
}

} // namespace
} // namespace tenure::test
