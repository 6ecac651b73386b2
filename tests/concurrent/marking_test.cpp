#include "concurrent/generations.hpp"
#include "support/random_mutator.hpp"

#include <latch>

// What a program may do while a cycle marks, or changes phase.

namespace tenure::test {
namespace {

TENURE_CONCURRENT_SUITE(HeldMarking);
TENURE_CONCURRENT_SUITE(HeldFlip);
TENURE_CONCURRENT_SUITE(HeldAnywhere);
TENURE_SUITE_FOR(RaggedStart, only({Collector::c4}));

constexpr std::size_t list_length = 100;

bool is_marked(const Heap& heap, const void* object) {
    return internals(heap).memory.marks.is_marked(detail::address_of(object));
}

TEST_P(HeldMarking, AStoreHidesAListInAnObjectThatIsNeverTraced) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        const Root holder{make<Node>(0, make_list(list_length))};
        HeldCycle cycle{heap, generation.starter};
        cycle.run_to(generation.marking_started);
        const Root newborn{make<Node>()};
        ASSERT_FALSE(is_marked(heap, holder->next));
        newborn->next = holder->next;
        holder->next = nullptr;

        cycle.run_to(generation.selected);
        EXPECT_FALSE(is_marked(heap, newborn));
        EXPECT_TRUE(is_marked(heap, newborn->next));
        cycle.finish();
        churn(heap, Stacks::ignore);
        EXPECT_TRUE(is_list(newborn->next, list_length));
    });
}

TEST_P(HeldMarking, AStoreLeavesAListOnlyOnAStackThatWasAlreadyScanned) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        const Root holder{make<Node>(0, make_list(list_length))};
        HeldCycle cycle{heap, generation.starter};
        cycle.run_to(generation.marking_started);
        Node* const list = holder->next;
        ASSERT_FALSE(is_marked(heap, list));
        holder->next = nullptr;
        {
            const Blocking keeps_the_stack_visible;
            cycle.finish();
        }
        churn(heap);
        EXPECT_TRUE(is_list(list, list_length));
    });
}

TEST_P(HeldMarking, ARootIsReadAndDroppedBeforeItIsScanned) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        Root list{make_list(list_length)};
        HeldCycle cycle{heap, generation.starter};
        generation.approach_marking(cycle);
        cycle.run_to(Phase::young_marking_started);
        ASSERT_FALSE(is_marked(heap, list));
        const Root newborn{make<Node>(0, list.get())};
        list = nullptr;

        cycle.run_to(generation.selected);
        EXPECT_TRUE(is_marked(heap, newborn->next));
        cycle.finish();
        churn(heap, Stacks::ignore);
        EXPECT_TRUE(is_list(newborn->next, list_length));
    });
}

TEST_P(RaggedStart, ALoadMarksWhatAThreadThatHasNotFlippedOverwrites) {
    Heap heap{flags(quiet_heap)};
    const Root holder = out_of_line([] { return Root{make<Node>(0, make_list(list_length))}; });
    std::latch checked{1};
    std::latch loaded{1};
    const std::jthread late = attached_thread(heap, [&] {
        auto* const slot = reinterpret_cast<detail::Word*>(&holder->next);
        const detail::Uninterrupted store_that_has_passed_its_check;
        checked.count_down();
        loaded.wait();
        detail::initialise_null(slot);
    });
    checked.wait();
    scrub_stack();

    HeldCycle cycle{heap, Starter::collect_young, Stacks::scan};
    const detail::Word unflipped = detail::thread_block.good;
    cycle.aim_at(Phase::young_relocation_selected);
    while (detail::read_field(detail::thread_block.good) == unflipped) {
        safepoint();
    }
    const Node* const list = holder->next;
    loaded.count_down();
    cycle.wait();
    EXPECT_TRUE(is_marked(heap, list));
    cycle.finish();
    churn(heap);
    EXPECT_TRUE(is_list(list, list_length));
}

TEST_P(RaggedStart, AThreadFlipsBeforeItUsesAWordWithANewerColour) {
    Heap heap{flags(quiet_heap) + " -XX:-UseStopSignal"};
    Node* const holder = make<Node>();
    HeldCycle cycle{heap, Starter::collect_young, Stacks::scan};
    const detail::Word unflipped = detail::thread_block.good;
    cycle.aim_at(Phase::young_relocation_selected);
    attached_thread(heap, [&] {
        while (detail::read_field(detail::thread_block.good) == unflipped) {
            safepoint();
        }
        holder->next = make<Node>(7);
    }).join();
    EXPECT_EQ(detail::thread_block.good, unflipped);
    EXPECT_EQ(holder->next->value, 7);
    EXPECT_NE(detail::thread_block.good, unflipped);
}

/// An attached thread that answers no pause or handshake, and in the end detaches instead.
class UnresponsiveThread {
public:
    explicit UnresponsiveThread(Heap& heap) : thread_{attached_thread(heap, [this] { run(); })} {
        deaf_.wait();
    }
    ~UnresponsiveThread() { dismissed_.count_down(); }

    [[nodiscard]] bool is_asked() const { return asked_; }

private:
    void run() {
        make<Node>(); // disarms the masks
        const detail::Uninterrupted scope;
        deaf_.count_down();
        while (!dismissed_.try_wait()) {
            asked_ = detail::read_field(detail::thread_block.load_bad) == detail::tripped_mask;
            std::this_thread::sleep_for(std::chrono::microseconds{100});
        }
    }

    std::latch deaf_{1};
    std::latch dismissed_{1};
    std::atomic<bool> asked_{false};
    std::jthread thread_;
};

/// Holds open the flip before `next`. One thread attaches meanwhile, and another leaves.
void come_and_go_before(Phase next, Heap& heap, HeldCycle& cycle, const Root<Node>& holder) {
    const detail::Suspension suspension{false};
    std::atomic<bool> worked{false};
    std::jthread visitor;
    {
        const UnresponsiveThread unresponsive{heap};
        ASSERT_FALSE(unresponsive.is_asked());
        cycle.aim_at(next);
        ASSERT_TRUE(eventually([&] { return unresponsive.is_asked(); }));
        visitor = attached_thread(heap, [&] {
            holder->next = make<Node>(holder->next->value + 1, holder->next);
            make_garbage(2 * mb);
            worked = true;
        });
        if (heap.collector() == Collector::c4) {
            EXPECT_TRUE(eventually([&] { return worked.load(); }));
            EXPECT_TRUE(eventually([&] { return internals(heap).threads.attached_count() == 2; }));
        } else {
            EXPECT_TRUE(eventually([&] { return internals(heap).threads.attached_count() == 3; }));
            EXPECT_FALSE(worked);
        }
        EXPECT_FALSE(cycle.is_held());
    }
    cycle.wait();
}

TEST_P(HeldFlip, ThreadsAttachAndLeaveAndOnlyAPauseKeepsThemFromAllocating) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        const Root holder{make<Node>(0, make_list(list_length))};
        HeldCycle cycle{heap, generation.starter};
        generation.approach_marking(cycle);
        come_and_go_before(Phase::young_marking_started, heap, cycle, holder);
        cycle.run_to(generation.selected);
        const std::vector<Address> before = addresses_in(holder->next);
        come_and_go_before(generation.flipped, heap, cycle, holder);
        cycle.finish();

        EXPECT_GT(count_moved(holder->next->next, before), list_length / 2);
        churn(heap, Stacks::ignore);
        EXPECT_TRUE(is_list(holder->next, list_length + 2));
    });
}

TEST_P(HeldFlip, AThreadSleepsThroughSeveralCycles) {
    for (const bool blocking : {false, true}) {
        SCOPED_TRACE(blocking ? "inside Blocking" : "outside Blocking");
        Heap heap{flags(quiet_heap)};
        std::latch asleep{1};
        std::latch woken{1};
        const std::jthread sleeper = attached_thread(heap, [&] {
            const Node* const list = make_list(list_length, 64);
            const std::vector<Address> before = addresses_in(list);
            {
                std::optional<Blocking> scope;
                if (blocking) {
                    scope.emplace();
                }
                asleep.count_down();
                woken.wait();
            }
            EXPECT_EQ(address_of(list), before.front());
            ASSERT_TRUE(is_list(list, list_length));
            EXPECT_GT(count_moved(list, before), list_length / 2);
        });
        asleep.wait();
        // An even number of flips brings back the colours that the sleeper last saw.
        for (int round = 0; round < 4; ++round) {
            churn(heap, Stacks::ignore);
        }
        EXPECT_EQ(heap.stats().old_collections, 4U);
        woken.count_down();
    }
}

struct Interrupted {
    explicit Interrupted(const std::function<void()>& interruption)
        : early{make_list(list_length, 64)}, late{(interruption(), make_list(list_length))} {}

    Ref<Node> early;
    Ref<Node> late;
    using Fields = tenure::Fields<Interrupted, &Interrupted::early, &Interrupted::late>;
};

void expect_to_survive(Heap& heap, const Root<Interrupted>& object) {
    ASSERT_TRUE(is_list(object->late, list_length));
    const std::vector<Address> before = addresses_in(object->late);
    heap.collect_young(Stacks::ignore);
    EXPECT_GT(count_moved(object->late, before), 0U);
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(is_list(object->early, list_length));
    EXPECT_TRUE(is_list(object->late, list_length));
}

TEST_P(HeldAnywhere, ACycleReachesEachPhaseInsideAConstructor) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        for (const Phase phase : generation.phases()) {
            for (const bool pinned : {false, true}) {
                SCOPED_TRACE(testing::Message{} << "phase " << static_cast<int>(phase)
                                                << (pinned ? ", pinned" : ""));
                HeldCycle cycle{heap, generation.starter, Stacks::scan};
                // The whole cycles would promote an object whose constructor had ended.
                const std::function<void()> interruption = [&] {
                    heap.collect_young();
                    heap.collect();
                    cycle.run_to(phase);
                };
                const Root object{pinned ? make_pinned<Interrupted>(interruption)
                                         : make<Interrupted>(interruption)};
                EXPECT_TRUE(cycle.is_held());
                cycle.finish();
                expect_to_survive(heap, object);
            }
        }
    });
}

TEST_P(HeldAnywhere, ADenseRegionIsNotPromotedAroundAConstructor) {
    Heap heap{flags(small_regions) + " -XX:+VerifyAfterGC"};
    const Root before = make_list(5000);
    Root<Node> after;
    const std::function<void()> interruption = [&] {
        after = make_list(5000);
        for (int cycle = 0; cycle < 3; ++cycle) {
            heap.collect_young();
        }
    };
    expect_to_survive(heap, Root{make<Interrupted>(interruption)});
    EXPECT_TRUE(is_list(before, 5000) && is_list(after, 5000));
}

void step_through(const Generation& generation, HeldCycle& cycle, RandomMutator& mutator,
                  bool check) {
    for (const Phase phase : generation.phases()) {
        cycle.run_to(phase);
        mutator.step(200);
        // A check heals every word, so most rounds go without.
        if (check) {
            EXPECT_GT(mutator.check(), 0U);
        }
    }
}

TEST_P(HeldAnywhere, TheRandomMutatorStepsAtEveryPhase) {
    for_each_generation(flags(quiet_heap), [](Heap& heap, const Generation& generation) {
        RandomMutator mutator{{.live_bytes = 256 * kb, .humongous_bytes = 140 * kb}};
        mutator.step(2000);
        for (std::size_t round = 0; round < 2 + scaled(8); ++round) {
            HeldCycle cycle{heap, generation.starter};
            generation.approach_marking(cycle);
            step_through(young_generation, cycle, mutator, round % 4 == 1);
            if (generation.is_old()) {
                step_through(old_generation, cycle, mutator, round % 4 == 1);
            }
        }
        EXPECT_GT(mutator.check(), 0U);
    });
}

// Unlike that of collect(), the director's old cycle begins with a young generation that is in use.
TEST_P(HeldAnywhere, TheRandomMutatorStepsAtEveryPhaseOfTheDirectorsCycles) {
    Heap heap{flags(quiet_heap) + " -XX:ZCollectionInterval=0.001 -XX:+VerifyAfterGC"};
    RandomMutator mutator{{.live_bytes = 256 * kb, .humongous_bytes = 140 * kb}};
    mutator.step(2000);
    HeldCycle cycle{heap, Starter::director};
    const std::size_t rounds = 2 + scaled(8);
    for (std::size_t round = 0; round < rounds; ++round) {
        step_through(young_generation, cycle, mutator, round % 4 == 1);
        step_through(old_generation, cycle, mutator, round % 4 == 1);
    }
    cycle.finish();
    EXPECT_GE(heap.stats().old_collections, rounds - 1);
    EXPECT_GT(mutator.check(), 0U);
}

} // namespace
} // namespace tenure::test
