#include "background/cycles.hpp"
#include "support/process.hpp"
#include "support/scenario.hpp"

// What a program may do while G1 or CMS is in the middle of a cycle.

namespace tenure::test {
namespace {

using testing::Contains;
using testing::Not;
using testing::StartsWith;

TENURE_BACKGROUND_SUITE(Cycle);

constexpr std::size_t list_length = 1000;

bool is_marked(const Heap& heap, const void* object) {
    return internals(heap).memory.marks.is_marked(detail::address_of(object));
}

/// Hands an old list that the marker has not seen to `hide`, and erases the path that it would
/// take.
void expect_hidden_list_survives(const std::string& flags, bool young_pause,
                                 const std::function<Root<Node>(Heap&, Node*)>& hide) {
    Heap heap{flags};
    const Root holder{make<Node>(0, make_list(list_length))};
    heap.collect_young(Stacks::ignore);
    HeldCycle cycle{heap, Starter::collect};
    cycle.run_to(phases_of(heap).front());
    ASSERT_TRUE(is_old(heap, holder->next));
    ASSERT_FALSE(is_marked(heap, holder->next));
    const Root hideout = hide(heap, holder->next);
    holder->next = nullptr;
    if (young_pause) {
        heap.collect_young(Stacks::ignore);
    }

    cycle.run_to(Phase::sweep);
    EXPECT_TRUE(is_marked(heap, hideout->next));
    cycle.finish();
    heap.verify();
    EXPECT_TRUE(is_list(hideout->next, list_length));
}

TEST_P(Cycle, AStoreHidesAListInANewObject) {
    for (const bool young_pause : {false, true}) {
        expect_hidden_list_survives(flags(on_request), young_pause,
                                    [](Heap&, Node* list) { return Root{make<Node>(0, list)}; });
        expect_hidden_list_survives(flags(on_request), young_pause, [](Heap&, Node* list) {
            return Root{make_pinned<Node>(0, list)};
        });
    }
}

// The list hangs from a survivor, which G1 has not scanned yet and CMS will scan again.
TEST_P(Cycle, AStoreHidesAListThatOnlyAYoungObjectHeld) {
    Heap heap{flags(on_request) + "-XX:MaxTenuringThreshold=1"};
    Root list{make_list(list_length)};
    heap.collect_young(Stacks::ignore);
    heap.collect_young(Stacks::ignore);
    const Root survivor{make<Node>(0, list.get())};
    list = nullptr;
    HeldCycle cycle{heap, Starter::collect};
    cycle.run_to(phases_of(heap).front());
    ASSERT_FALSE(is_old(heap, survivor));
    ASSERT_TRUE(is_old(heap, survivor->next));
    list = survivor->next;
    survivor->next = nullptr;
    cycle.finish();
    heap.verify();
    EXPECT_TRUE(is_list(list, list_length));
}

TEST_P(Cycle, AStoreLeavesAListOnlyOnTheStack) {
    Heap heap{flags(on_request)};
    const Root holder{make<Node>(0, make_list(list_length))};
    heap.collect_young(Stacks::ignore);
    HeldCycle cycle{heap, Starter::collect};
    cycle.run_to(phases_of(heap).front());
    Node* const list = holder->next;
    holder->next = nullptr;
    {
        const Blocking keeps_the_stack_visible;
        cycle.finish();
    }
    heap.verify();
    EXPECT_TRUE(is_list(list, list_length));
}

TEST_P(Cycle, GetRevivesAnObjectUntilTheRemarkAndReturnsNullAfterIt) {
    for (const Phase phase : {Phase::concurrent_mark, Phase::remark, Phase::sweep}) {
        Heap heap{flags(on_request)};
        const Root weak{make<Weak<Node>>(make_old_list(heap, list_length))};
        HeldCycle cycle{heap, Starter::collect};
        cycle.run_to(phase);
        const Root revived{weak->get()};
        cycle.finish();
        heap.verify();
        EXPECT_TRUE(is_list(revived, phase == Phase::sweep ? 0 : list_length));
        EXPECT_EQ(weak->get(), revived);
    }
}

TEST_P(Cycle, WhatSoftReferencesAndEntriesHoldIsMarkedBeforeTheRemark) {
    Heap heap{flags(on_request)};
    const Root key{make<Node>()};
    const Root map{make<WeakMap<Node, Ref<Node>>>()};
    map->emplace(key, make<Node>());
    const Root soft{make<Soft<Node>>(make_old_list(heap, list_length))};
    HeldCycle cycle{heap, Starter::collect};
    cycle.run_to(Phase::remark);
    EXPECT_TRUE(is_marked(heap, soft->get()->next));
    EXPECT_TRUE(is_marked(heap, map->at(key)));
}

TEST_P(Cycle, FloatingGarbageGoesInTheNextCycle) {
    Heap heap{flags(on_request)};
    Root list = make_old_list(heap, list_length);
    HeldCycle cycle{heap, Starter::collect};
    cycle.run_to(Phase::remark);
    list = nullptr;
    cycle.finish();
    EXPECT_EQ(heap.stats().used_bytes, list_length * node_bytes);
    heap.collect(Stacks::ignore);
    EXPECT_EQ(heap.stats().used_bytes, 0U);
    EXPECT_EQ(heap.stats().old_collections, 2U);
}

TEST_P(Cycle, YoungCollectionsAreSafeInEveryPhase) {
    Heap heap{flags(on_request) + "-XX:MaxTenuringThreshold=1 -XX:G1HeapWastePercent=0"};
    const Journal journal{heap};
    RandomMutator mutator{{.live_bytes = 512 * kb}};
    mutator.step(scaled(10'000));
    HeldCycle cycle{heap, Starter::collect};
    for (const Phase phase : phases_of(heap)) {
        cycle.run_to(phase);
        for (int pause = 0; pause < 2; ++pause) {
            mutator.step(scaled(1000));
            heap.collect_young(Stacks::ignore);
            mutator.check();
        }
    }
    cycle.finish();
    heap.collect_young(Stacks::ignore);
    mutator.check();
    EXPECT_THAT(journal.titles(), Not(Contains(StartsWith("Pause Full"))));
    EXPECT_EQ(heap.stats().old_collections, 1U);
}

TEST_P(Cycle, WhatIsPromotedInAnyPhaseSurvivesTheCycle) {
    Heap heap{flags(on_request)};
    // Gaps for CMS to promote into.
    const Root sparse = make_old_list(heap, list_length, 8);
    heap.collect(Stacks::ignore);
    const Root holders{make_array<Ref<Node>>(phases_of(heap).size())};
    HeldCycle cycle{heap, Starter::collect};
    std::size_t next = 0;
    for (const Phase phase : phases_of(heap)) {
        cycle.run_to(phase);
        Node* const list = make_list(list_length);
        (*holders)[next] = list;
        heap.collect_young(Stacks::ignore);
        EXPECT_TRUE(is_old(heap, (*holders)[next++]));
    }
    cycle.finish();
    heap.verify();
    EXPECT_TRUE(
        std::ranges::all_of(*holders, [](Node* list) { return is_list(list, list_length); }));
    EXPECT_TRUE(is_list(sparse, list_length));
}

TEST_P(Cycle, ItRunsDestructorsAndFreesTheirObjectsInTheNext) {
    std::atomic<int> deaths{0};
    Heap heap{flags(on_request)};
    make<Mortal>(deaths);
    heap.collect(Stacks::ignore);
    heap.run_finalizers();
    EXPECT_EQ(deaths, 1);
    heap.collect(Stacks::ignore);
    EXPECT_EQ(heap.stats().used_bytes, 0U);
}

TEST_P(Cycle, TheHeapMayEndInAnyPhase) {
    for (std::size_t index = 0; index < 6; ++index) {
        std::atomic<int> deaths{0};
        {
            Heap heap{flags(on_request) + "-XX:InitiatingHeapOccupancyPercent=0 "
                                          "-XX:CMSInitiatingOccupancyFraction=0"};
            make<Mortal>(deaths);
            HeldCycle cycle{heap, Starter::director};
            cycle.aim_at(phases_of(heap)[index]);
            heap.collect_young(Stacks::ignore);
            cycle.wait();
        }
        EXPECT_EQ(deaths, 1);
    }
}

TEST_P(Cycle, OccupancyStartsOneAtTheThreshold) {
    const auto cycles = [](std::size_t old_bytes) {
        Heap heap{flags(on_request) + "-Xmn2m -XX:InitiatingHeapOccupancyPercent=25 "
                                      "-XX:CMSInitiatingOccupancyFraction=30"};
        const Journal journal{heap};
        const Blocks blocks = hold(old_bytes);
        heap.collect_young(Stacks::ignore);
        return journal.count("Pause Young (Concurrent Start)") +
               journal.count("Pause Initial Mark");
    };
    EXPECT_EQ(cycles(3 * mb), 0);
    EXPECT_GE(cycles(5 * mb), 1);
}

TEST_P(Cycle, WithoutExplicitGCInvokesConcurrentCollectIsAFullPause) {
    Heap heap{flags()};
    const Journal journal{heap};
    heap.collect();
    EXPECT_THAT(journal.titles(), testing::ElementsAre("Pause Full: System.gc()"));
}

TEST_P(Cycle, ConcGCThreadsIsTheNumberOfMarkingThreads) {
    const auto threads = [](const char* count) {
        Heap heap{flags(on_request) + "-XX:ConcGCThreads=" + count};
        heap.collect();
        return thread_count();
    };
    EXPECT_NEAR(threads("6"), threads("1") + 5, 1);
}

// How many cycles fit into one run depends on how the threads are scheduled.
TEST_P(Cycle, CyclesBackToBackBesideSeveralThreads) {
    const auto cycles_in_a_run = [] {
        return run({.flags = flags("-Xmx12m -Xmn512k -XX:ConcGCThreads=2 "
                                   "-XX:MaxTenuringThreshold=1 -XX:MaxGCPauseMillis=1 "
                                   "-XX:InitiatingHeapOccupancyPercent=0 "
                                   "-XX:G1HeapWastePercent=0 "
                                   "-XX:CMSInitiatingOccupancyFraction=0 "
                                   "-XX:+ExplicitGCInvokesConcurrent -XX:+VerifyAfterGC"),
                    .threads = 3,
                    .operations = 25'000,
                    .mutator = {.live_bytes = 512 * kb}})
            .old_collections;
    };
    std::uint64_t cycles = 0;
    EXPECT_TRUE(eventually([&] { return (cycles += cycles_in_a_run()) >= 3; }));
}

// Refinement reads a slot as soon as the card table lists it, with no handshake first. On x86 only
// ThreadSanitizer can see this fail.
TEST_P(Cycle, TheCardTablePublishesASlotToWhoeverFindsItThere) {
    Heap heap{flags()};
    const detail::CardTable& cards = internals(heap).memory.remembered();
    std::atomic<detail::Address> slot{0};
    bool has_target = true;
    // Relaxed, so that only the table orders the slot's first store before the read.
    std::thread refiner{[&] {
        detail::Address address = 0;
        while ((address = slot.load(std::memory_order_relaxed)) == 0 ||
               !cards.contains(detail::Slot{address})) {
            std::this_thread::yield();
        }
        has_target = detail::load_slot(detail::Slot{address}).has_target();
    }};
    // With no constructor, whose stores would publish the slot themselves.
    const void* const object =
        detail::Construction{detail::type_handle<Node>, 0, detail::Placement::fixed}.object();
    detail::Object{detail::address_of(object)}.for_each_slot(
        [&](detail::Slot only) { slot.store(only.tagged(), std::memory_order_relaxed); });
    refiner.join();
    EXPECT_FALSE(has_target);
}

} // namespace
} // namespace tenure::test
