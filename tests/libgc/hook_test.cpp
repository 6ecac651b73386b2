#include "support.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <latch>

namespace tenure::test {
namespace {

/// Allocates until a collection has come by itself, and gives up long after one is due.
bool collects_by_itself() {
    const GC_word before = GC_get_gc_no();
    for (int turn = 0; turn < 2000 && GC_get_gc_no() == before; ++turn) {
        make_garbage(megabyte);
    }
    return GC_get_gc_no() != before;
}

TEST(Control, CollectionsComeByThemselvesAndAreCounted) {
    EXPECT_TRUE(collects_by_itself());
    const GC_word before = GC_get_gc_no();
    GC_gcollect();
    EXPECT_GT(GC_get_gc_no(), before);
}

TEST(Control, DisablingNestsAndOverridesExplicitCollections) {
    collect();
    GC_disable();
    GC_disable();
    const GC_word before = GC_get_gc_no();
    GC_enable();
    EXPECT_TRUE(GC_is_disabled());
    make_garbage(8 * megabyte);
    GC_gcollect();
    EXPECT_FALSE(GC_try_to_collect([] { return 0; }));
    EXPECT_EQ(GC_get_gc_no(), before);
    GC_enable();
    EXPECT_FALSE(GC_is_disabled());
}

TEST(Control, AutomaticCollectionsAloneAreDisabled) {
    GC_set_disable_automatic_collection(1);
    collect();
    const GC_word before = GC_get_gc_no();
    make_garbage(16 * megabyte);
    EXPECT_EQ(GC_get_gc_no(), before);
    GC_gcollect();
    EXPECT_GT(GC_get_gc_no(), before);
    GC_set_disable_automatic_collection(0);
}

TEST(Control, AStopFunctionAbortsACollectionHarmlessly) {
    Watch watch;
    Roots leaves;
    watch.fill_with_leaves(leaves.begin(), many);
    EXPECT_TRUE(GC_try_to_collect([] { return 0; }));
    EXPECT_FALSE(GC_try_to_collect([] { return 1; }));
    make_garbage(megabyte);
    EXPECT_TRUE(watch.all_stay());
}

TEST(Control, CollectingALittleComesToAnEnd) {
    make_garbage(megabyte);
    while (GC_collect_a_little() != 0) {
    }
}

TEST(Control, TheEnvironmentIsRead) {
    if (!in_own_process()) {
        return;
    }
    setenv("GC_DONT_GC", "1", 1);
    setenv("GC_FREE_SPACE_DIVISOR", "7", 1);
    GC_INIT();
    EXPECT_TRUE(GC_is_disabled());
    EXPECT_EQ(GC_get_free_space_divisor(), 7U);
}

// This executable holds its own copies of the variables, as older clients do.
TEST(Control, VariablesAndAccessorsAgree) {
    if (!in_own_process()) {
        return;
    }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    GC_all_interior_pointers = 0;
    GC_INIT();
    EXPECT_EQ(GC_size(GC_malloc(16)), 16U);
    GC_java_finalization = 0;
    EXPECT_EQ(GC_get_java_finalization(), 0);
    GC_no_dls = 1;
    EXPECT_EQ(GC_get_no_dls(), 1);
    GC_set_free_space_divisor(5);
    EXPECT_EQ(GC_free_space_divisor, 5U);
    GC_gcollect();
    const GC_word collections = GC_gc_no;
    EXPECT_EQ(collections, GC_get_gc_no());
    GC_dont_gc = 1;
    GC_gcollect();
    EXPECT_EQ(GC_gc_no, collections);
#pragma GCC diagnostic pop
}

TEST(Counters, FollowAllocation) {
    collect();
    GC_disable();
    const std::size_t total = GC_get_total_bytes();
    Roots objects;
    std::generate(objects.begin(), objects.end(), [] { return GC_malloc(4000); });
    // Threads count whole batches, so the figures are near and not exact.
    EXPECT_GE(GC_get_total_bytes() - total, 3 * megabyte);
    EXPECT_GE(GC_get_bytes_since_gc(), 3 * megabyte);
    EXPECT_GE(GC_get_heap_size() - GC_get_free_bytes(), 3 * megabyte);
    std::for_each(objects.begin(), objects.end(), GC_free);
    objects.clear();
    EXPECT_GE(GC_get_expl_freed_bytes_since_gc(), 3 * megabyte);
    GC_enable();
    collect();
    EXPECT_LT(GC_get_bytes_since_gc(), megabyte);
    EXPECT_GE(GC_get_total_bytes() - total, 3 * megabyte);
}

TEST(Counters, StatisticsFillWhatTheCallerHasRoomFor) {
    collect();
    struct {
        GC_prof_stats_s known;
        GC_word from_a_later_version;
    } stats{};
    EXPECT_EQ(GC_get_prof_stats(&stats.known, sizeof stats), sizeof stats.known);
    EXPECT_EQ(stats.from_a_later_version, ~GC_word{0});
    EXPECT_EQ(stats.known.gc_no, GC_get_gc_no());
    EXPECT_GE(stats.known.heapsize_full, stats.known.free_bytes_full);
    EXPECT_GE(stats.known.free_bytes_full, stats.known.unmapped_bytes);

    stats = {};
    EXPECT_EQ(GC_get_prof_stats(&stats.known, word_bytes), word_bytes);
    EXPECT_GT(stats.known.heapsize_full, 0U);
    EXPECT_EQ(stats.known.gc_no, 0U);

    GC_word heap = 0;
    GC_word free = 0;
    GC_get_heap_usage_safe(&heap, &free, nullptr, nullptr, nullptr);
    EXPECT_GT(heap, 0U);
    EXPECT_GE(heap, free);
}

TEST(Counters, MarksShowWhatWasReachable) {
    Roots objects;
    std::generate(objects.begin(), objects.end(), [] { return GC_malloc(1234); });
    collect();
    std::size_t marked = 0;
    std::vector<void*> visited;
    with_alloc_lock([&] {
        marked = std::count_if(objects.begin(), objects.end(), GC_is_marked);
        const GC_reachable_object_proc visit = [](void* object, std::size_t, void* list) {
            static_cast<std::vector<void*>*>(list)->push_back(object);
        };
        GC_enumerate_reachable_objects_inner(visit, &visited);
    });
    EXPECT_EQ(marked, many);
    std::sort(visited.begin(), visited.end());
    for (void* const object : objects) {
        ASSERT_TRUE(std::binary_search(visited.begin(), visited.end(), object));
    }
}

TEST(Hooks, EventsComeInOrder) {
    // The world may be stopped inside malloc, so the hook does not allocate.
    static std::array<GC_EventType, 256> events;
    static std::size_t count;
    collect();
    count = 0;
    GC_set_on_collection_event([](GC_EventType event) { events.at(count++) = event; });
    GC_gcollect();
    GC_set_on_collection_event(nullptr);
    const auto came = [](std::initializer_list<GC_EventType> expected) {
        const auto* next = expected.begin();
        for (std::size_t index = 0; index < count && next != expected.end(); ++index) {
            next += events[index] == *next;
        }
        return next == expected.end();
    };
    EXPECT_TRUE(came({GC_EVENT_START, GC_EVENT_MARK_START, GC_EVENT_MARK_END,
                      GC_EVENT_RECLAIM_START, GC_EVENT_RECLAIM_END, GC_EVENT_END}));
    EXPECT_TRUE(came({GC_EVENT_START, GC_EVENT_PRE_STOP_WORLD, GC_EVENT_POST_STOP_WORLD,
                      GC_EVENT_PRE_START_WORLD, GC_EVENT_POST_START_WORLD, GC_EVENT_END}));
}

TEST(Hooks, ThreadEventsNameTheStoppedThread) {
    static std::atomic<pthread_t> watched;
    static std::atomic<int> stops;
    static std::atomic<int> restarts;
    std::latch running{1};
    std::latch done{1};
    const GcThread thread{[&] {
        running.count_down();
        done.wait();
    }};
    running.wait();
    watched = thread.id();
    stops = restarts = 0;
    GC_set_on_thread_event([](GC_EventType event, void* id) {
        if (address_of(id) == watched) {
            ++(event == GC_EVENT_THREAD_SUSPENDED ? stops : restarts);
        }
    });
    GC_gcollect();
    GC_set_on_thread_event(nullptr);
    done.count_down();
    EXPECT_GE(stops, 1);
    EXPECT_GE(restarts, 1);
}

// Crystal takes a lock in the one and releases it in the other. Guile needs the first to run on a
// thread of its own.
TEST(Hooks, TheStartCallbackPairsWithTheRootHookOnTheAllocatingThread) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    static const pthread_t allocating = pthread_self();
    static const GC_push_other_roots_proc previous = GC_get_push_other_roots();
    static std::atomic<bool> locked;
    static std::atomic<int> pairs;
    static std::atomic<int> mistakes;
    GC_set_start_callback(
        [] { mistakes += locked.exchange(true) || pthread_self() != allocating; });
    GC_set_push_other_roots([] {
        ++(locked.exchange(false) ? pairs : mistakes);
        if (previous != nullptr) {
            previous();
        }
    });
    for (int round = 0; round < 3; ++round) {
        EXPECT_TRUE(collects_by_itself());
    }
    GC_gcollect();
    EXPECT_GE(pairs, 4);
    EXPECT_EQ(mistakes, 0);
    EXPECT_FALSE(locked);
}

TEST(Hooks, GrowthIsReported) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    static std::atomic<GC_word> reported;
    GC_set_on_heap_resize([](GC_word size) { reported = size; });
    const std::size_t bytes = GC_get_heap_size() + 8 * megabyte;
    void* const object = GC_malloc_atomic(bytes);
    EXPECT_GE(reported, bytes);
    GC_reachable_here(object);
}

} // namespace
} // namespace tenure::test
