#include "background/cycles.hpp"
#include "support/random_mutator.hpp"

// G1 and CMS when they run out of room.

namespace tenure::test {
namespace {

using testing::Contains;
using testing::StartsWith;

TENURE_BACKGROUND_SUITE(Failure);

bool is_intact(const Root<void>& block) {
    const auto& bytes = *static_cast<Array<char>*>(block.get());
    return std::ranges::count(bytes, 'x') == static_cast<long>(bytes.size());
}

TEST_P(Failure, AYoungPauseWithoutRoomLosesNothingAndCompacts) {
    Heap heap{flags(on_request) + "-Xmn12m -XX:SurvivorRatio=30"};
    RandomMutator mutator{{.live_bytes = 256 * kb}};
    mutator.step(1000);
    // Pauses in which nothing survives teach it to keep little room for survivors.
    while (heap.stats().young_collections < 12) {
        make_garbage(mb);
    }
    const std::size_t objects = mutator.check();
    const Journal journal{heap};
    const Blocks blocks = hold(10 * mb);
    heap.collect_young(Stacks::ignore);

    const std::vector<Event> events = journal.events();
    const auto failed = std::ranges::find(events, true, &Event::evacuation_failed);
    ASSERT_GE(events.end() - failed, 2);
    EXPECT_EQ(failed[1].name, "Pause Full");
    EXPECT_EQ(failed[1].cause,
              heap.collector() == Collector::g1 ? "G1 Compaction Pause" : "Promotion Failed");
    EXPECT_TRUE(std::ranges::all_of(blocks, is_intact));
    EXPECT_EQ(mutator.check(), objects);
}

TEST_P(Failure, RunningOutOfMemoryInAnyPhaseEndsTheCycleAndCompacts) {
    for (std::size_t index = 0; index < 6; ++index) {
        Heap heap{flags(on_request) + "-Xms4m -Xmx4m"};
        RandomMutator mutator{{.live_bytes = 256 * kb}};
        mutator.step(scaled(4000));
        heap.collect_young(Stacks::ignore);
        mutator.step(scaled(2000));
        HeldCycle cycle{heap, Starter::collect};
        const Phase phase = phases_of(heap)[index];
        cycle.run_to(phase);
        mutator.step(scaled(1000));
        const std::size_t objects = mutator.check();

        const Journal journal{heap};
        while (journal.count("Pause Full") == 0) {
            make_pinned<std::array<char, 4 * kb>>();
        }
        if (heap.collector() == Collector::g1) {
            EXPECT_THAT(journal.titles(), Contains("Pause Full: G1 Compaction Pause"));
        } else if (phase <= Phase::remark) {
            EXPECT_THAT(journal.titles(), Contains("Pause Full: Concurrent Mode Failure"));
        }
        EXPECT_EQ(mutator.check(), objects);
        cycle.finish();
        EXPECT_EQ(journal.count("Pause Remark") + journal.count("Pause Cleanup"), 0);

        heap.collect(Stacks::ignore);
        EXPECT_EQ(journal.count("Pause Remark"), 1);
        EXPECT_EQ(mutator.check(), objects);
    }
}

TEST_P(Failure, AHumongousObjectThatDoesNotFitCompacts) {
    Heap heap{flags(on_request)};
    Blocks blocks = hold(10 * mb);
    heap.collect_young(Stacks::ignore);
    std::erase_if(blocks, [index = 0](const Root<void>&) mutable { return index++ % 4 != 0; });
    const Journal journal{heap};
    const Root array{make_array<char>(10 * mb)};
    EXPECT_THAT(journal.titles(), Contains(StartsWith("Pause Full")));
    EXPECT_TRUE(std::ranges::all_of(blocks, is_intact));
}

} // namespace
} // namespace tenure::test
