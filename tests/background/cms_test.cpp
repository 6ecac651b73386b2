#include "background/cycles.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using testing::ElementsAre;

TENURE_SUITE_FOR(Cms, only({Collector::cms}));

constexpr std::size_t short_length = 1000;

TEST_P(Cms, ACycleHasItsPhasesInOrder) {
    Heap heap{flags(on_request)};
    const Journal journal{heap};
    heap.collect();
    EXPECT_THAT(journal.titles(),
                ElementsAre("Pause Young: System.gc()", "Pause Initial Mark", "Pause Remark"));
    EXPECT_THAT(journal.titles(Event::Kind::phase),
                ElementsAre("Concurrent Mark", "Concurrent Preclean",
                            "Concurrent Abortable Preclean", "Concurrent Sweep",
                            "Concurrent Reset"));
}

TEST_P(Cms, TheLogHasHotSpotsForm) {
    testing::internal::CaptureStdout();
    Heap{flags(on_request) + "-Xlog:gc"}.collect();
    EXPECT_THAT(testing::internal::GetCapturedStdout(),
                testing::ContainsRegex(R"(Using Concurrent Mark Sweep
.*GC\(1\) Pause Initial Mark 0M->0M\(16M\) [0-9.]+ms
.*GC\(1\) Concurrent Mark
.*GC\(1\) Concurrent Mark [0-9.]+ms
)"));
}

// The holder has been traced when it gets the list, which was young when the marker last saw it.
TEST_P(Cms, AStoreIntoATracedObjectIsFoundThroughEitherTable) {
    for (const Phase phase : {Phase::preclean, Phase::remark}) {
        for (const bool young_pause : {false, true}) {
            Heap heap{flags(on_request)};
            const Root holder = make_old_list(heap, 1);
            HeldCycle cycle{heap, Starter::collect};
            cycle.run_to(phase);
            ASSERT_TRUE(internals(heap).memory.marks.is_marked(detail::address_of(holder.get())));
            holder->next = make_pinned<Node>(short_length + 1, make_list(short_length));
            if (young_pause) {
                heap.collect_young(Stacks::ignore);
            }
            cycle.finish();
            heap.verify();
            EXPECT_TRUE(is_list(holder->next, short_length + 1));
        }
    }
}

TEST_P(Cms, PrecleanMarksWhatRemarkWouldHaveHadTo) {
    Heap heap{flags(on_request)};
    const Root holder = make_old_list(heap, 1);
    HeldCycle cycle{heap, Starter::collect};
    cycle.run_to(Phase::preclean);
    holder->next = make_pinned<Node>();
    cycle.run_to(Phase::abortable_preclean);
    EXPECT_TRUE(internals(heap).memory.marks.is_marked(detail::address_of(holder->next.get())));
}

TEST_P(Cms, OldObjectsStayAndPromotionFillsTheCoalescedGaps) {
    constexpr long stride = 64;
    Heap heap{flags(on_request)};
    const Root list = make_old_list(heap, short_length, stride);
    const Address second = address_of(list->next.get());
    heap.collect(Stacks::ignore);
    EXPECT_EQ(address_of(list->next.get()), second);

    // Each is larger than many dead nodes together.
    const std::size_t taken = internals(heap).memory.regions.taken_bytes();
    const Blocks blocks = hold(short_length / 2 * kb);
    heap.collect_young(Stacks::ignore);
    EXPECT_TRUE(is_old(heap, blocks.back()));
    EXPECT_LE(internals(heap).memory.regions.taken_bytes(), taken);
    EXPECT_TRUE(is_list(list, short_length));
}

TEST_P(Cms, CMSScavengeBeforeRemark) {
    Heap heap{flags(on_request) + "-XX:+CMSScavengeBeforeRemark"};
    const Journal journal{heap};
    heap.collect();
    EXPECT_THAT(journal.titles(), ElementsAre(testing::_, testing::_,
                                              "Pause Young: CMS Final Remark", "Pause Remark"));
}

TEST_P(Cms, ParallelCMSThreadsCountsOnlyWithCMSConcurrentMTEnabled) {
    const auto threads = [](const char* others) {
        Heap heap{flags(on_request) + others};
        heap.collect();
        return thread_count();
    };
    const std::size_t alone = threads("-XX:ParallelCMSThreads=1");
    EXPECT_NEAR(threads("-XX:ParallelCMSThreads=6"), alone + 5, 1);
    EXPECT_NEAR(threads("-XX:ParallelCMSThreads=6 -XX:-CMSConcurrentMTEnabled"), alone, 1);
}

TEST_P(Cms, WithoutUseParNewGCAYoungCollectionWakesNoWorker) {
    const auto wakeups = [](const char* others) {
        Heap heap{flags("-Xmx16m -XX:ParallelGCThreads=3 ") + others};
        const long before = waits_of_other_threads();
        for (int i = 0; i < 20; ++i) {
            heap.collect_young();
            let_other_threads_fall_asleep();
        }
        return waits_of_other_threads() - before;
    };
    EXPECT_LT(wakeups("-XX:-UseParNewGC"), wakeups("-XX:+UseParNewGC") / 2);
}

} // namespace
} // namespace tenure::test
