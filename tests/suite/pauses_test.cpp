#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"

// The pauses of Serial and Parallel: when they come, who works in them, and how they are reported.

namespace tenure::test {
namespace {

using testing::ElementsAre;

TENURE_SUITE_FOR(Pauses, only({Collector::serial, Collector::parallel}));
TENURE_SUITE_FOR(ParallelPauses, only({Collector::parallel}));

std::vector<std::string_view> pauses_of_collect(const std::string& flags) {
    std::vector<std::string_view> names;
    Heap heap{flags};
    heap.set_listener([&](const Event& event) { names.push_back(event.name); });
    heap.collect();
    return names;
}

TEST_P(Pauses, EachCollectionIsOnePauseAndOneEvent) {
    std::vector<Event> events;
    Heap heap{flags()};
    heap.set_listener([&](const Event& event) { events.push_back(event); });
    const Root list = make_list(100, kb);
    heap.collect_young(Stacks::ignore);
    heap.collect(Stacks::ignore);

    const Stats stats = heap.stats();
    EXPECT_EQ(stats.young_collections, 1U);
    EXPECT_EQ(stats.old_collections, 1U);
    EXPECT_EQ(stats.pause_count, 2U);
    ASSERT_EQ(events.size(), 2U);
    EXPECT_EQ(events[1].id, 1U);
    EXPECT_GE(events[0].used_before, stats.allocated_bytes);
    EXPECT_EQ(events[1].used_after, 100 * node_bytes);
    EXPECT_EQ(stats.total_pause, events[0].duration + events[1].duration);
    EXPECT_EQ(stats.max_pause, std::max(events[0].duration, events[1].duration));
}

TEST_P(Pauses, TheLogHasHotSpotsForm) {
    testing::internal::CaptureStdout();
    {
        Heap heap{flags("-Xms16m -Xmx16m -Xmn4m -Xlog:gc")};
        const Root kept = make_array<char>(2 * mb);
        make_garbage(5 * mb);
        heap.collect();
    }
    const std::string start = R"(\[[0-9]+\.[0-9]{3}s\]\[info\]\[gc\] )";
    const std::string end = R"( [0-9]+M->2M\(1[0-9]M\) [0-9]+\.[0-9]{3}ms)"
                            "\n";
    EXPECT_THAT(testing::internal::GetCapturedStdout(),
                testing::MatchesRegex(start + "Using " + GetParam().name + "\n" + start +
                                      R"(GC\(0\) Pause Young \(Allocation Failure\))" + end +
                                      start + R"(GC\(1\) Pause Full \([^ ]+\))" + end));
}

TEST_P(Pauses, ScavengeBeforeFullGC) {
    EXPECT_THAT(pauses_of_collect(flags()), ElementsAre("Pause Full"));
    EXPECT_THAT(pauses_of_collect(flags("-Xmx16m -XX:+ScavengeBeforeFullGC")),
                ElementsAre("Pause Young", "Pause Full"));
}

TEST_P(ParallelPauses, ParallelGCThreadsIsTheNumberOfWorkers) {
    const auto threads = [](const std::string& heap_flags) {
        Heap heap{heap_flags + " -Xmx16m"};
        heap.collect();
        return thread_count();
    };
    const std::size_t serial = threads("-XX:+UseSerialGC -XX:ParallelGCThreads=6");
    EXPECT_NEAR(threads(flags("-XX:ParallelGCThreads=6")), serial + 5, 1);
}

TEST_P(ParallelPauses, WithoutUseParallelOldGCAFullCollectionWakesNoWorker) {
    constexpr int collections = 20;
    const auto wakeups = [](const std::string& heap_flags) {
        Heap heap{heap_flags + " -Xmx16m -XX:ParallelGCThreads=3"};
        const Root array = make_array<Ref<Node>>(2000);
        std::ranges::generate(*array, [] { return make_list(2); });
        const long before = waits_of_other_threads();
        for (int i = 0; i < collections; ++i) {
            heap.collect();
            let_other_threads_fall_asleep();
        }
        return waits_of_other_threads() - before;
    };
    EXPECT_LT(wakeups(flags("-XX:-UseParallelOldGC")), wakeups(flags("-XX:+UseParallelOldGC")) / 2);
}

} // namespace
} // namespace tenure::test
