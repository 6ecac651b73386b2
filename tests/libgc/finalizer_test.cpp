#include "tally.hpp"

#include <cstring>

namespace tenure::test {
namespace {

constexpr Registration registrations[] = {GC_register_finalizer, GC_register_finalizer_ignore_self,
                                          GC_register_finalizer_no_order,
                                          GC_register_finalizer_unreachable};

TEST(Finalizers, RunOnceAndOnlyForDeadObjects) {
    for (const Registration registration : registrations) {
        Tally tally;
        Roots objects;
        build_many([&](std::size_t index) { objects[index] = tally.finalizable(registration); });
        collect();
        EXPECT_EQ(tally.count(), 0U);
        objects.clear();
        collect();
        EXPECT_TRUE(tally.has_nearly_all());
        collect();
        EXPECT_TRUE(tally.has_nearly_all());
    }
}

TEST(Finalizers, RunInAllocatingThreads) {
    Tally tally;
    build_many([&](std::size_t) { tally.finalizable(); });
    GC_gcollect();
    make_garbage(megabyte);
    EXPECT_TRUE(tally.has_nearly_all());
}

TEST(Finalizers, RegisteringReturnsThePreviousOne) {
    const GC_finalization_proc first = [](void*, void*) { ADD_FAILURE() << "it was removed"; };
    static int data = 0;
    build_many([&](std::size_t) {
        void* const object = GC_malloc(8);
        GC_finalization_proc previous = first;
        void* previous_data = &data;
        GC_register_finalizer(object, first, &data, &previous, &previous_data);
        ASSERT_TRUE(previous == nullptr && previous_data == nullptr);
        GC_register_finalizer_no_order(object, first, nullptr, &previous, &previous_data);
        ASSERT_TRUE(previous == first && previous_data == &data);
        GC_register_finalizer(object, nullptr, nullptr, &previous, &previous_data);
        ASSERT_TRUE(previous == first && previous_data == nullptr);
    });
    GC_finalization_proc previous = first;
    GC_register_finalizer(&data, first, nullptr, &previous, nullptr);
    EXPECT_EQ(previous, nullptr) << "an address outside the heap is ignored";
    collect();
}

TEST(Finalizers, FindTheirReferentsAndClientDataIntact) {
    static std::atomic<std::size_t> intact;
    for (const Registration registration : registrations) {
        const std::size_t before = intact;
        const OnDemand on_demand;
        build_many([&](std::size_t) {
            void** const object = new_words(1);
            *object = std::memset(GC_malloc_atomic(32), 1, 32);
            const GC_finalization_proc check = [](void* self, void* data) {
                EXPECT_TRUE(is_filled(*static_cast<void**>(self), 32, 1) && is_filled(data, 32, 2));
                ++intact;
            };
            registration(object, check, std::memset(GC_malloc_atomic(32), 2, 32), nullptr, nullptr);
        });
        for (int round = 0; round < 2; ++round) { // the second finds them queued
            collect();
            make_garbage(megabyte);
        }
        GC_invoke_finalizers();
        collect_once(); // Boehm takes the `unreachable` sort off the queue again
        EXPECT_GE(intact - before, many - few);
    }
}

TEST(Finalizers, MayAllocateAndRegisterAgain) {
    static std::atomic<std::size_t> second_runs;
    const std::size_t before = second_runs;
    build_many([](std::size_t) {
        const GC_finalization_proc again = [](void* object, void*) {
            GC_register_finalizer(
                object, [](void*, void*) { ++second_runs; }, GC_malloc(100), nullptr, nullptr);
        };
        GC_register_finalizer(GC_malloc(8), again, nullptr, nullptr, nullptr);
    });
    collect_once();
    collect_once();
    EXPECT_GE(second_runs - before, many - few);
}

TEST(Finalizers, OnDemandWaitAfterTheNotifier) {
    static std::atomic<int> notices;
    static std::atomic<std::size_t> announced;
    const OnDemand on_demand;
    notices = 0;
    announced = 0;
    GC_set_finalizer_notifier([] { ++notices; });
    GC_set_await_finalize_proc([](void*) { ++announced; });
    Tally tally;
    build_many([&](std::size_t) { tally.finalizable(); });
    collect();
    make_garbage(megabyte);
    GC_set_finalizer_notifier(nullptr);
    GC_set_await_finalize_proc(nullptr);
    EXPECT_GE(notices, 1);
    EXPECT_GE(announced, many - few);
    EXPECT_EQ(tally.count(), 0U);
    EXPECT_TRUE(GC_should_invoke_finalizers());
    const auto run = static_cast<std::size_t>(GC_invoke_finalizers());
    EXPECT_GE(run, tally.count());
    EXPECT_TRUE(tally.has_nearly_all());
    EXPECT_FALSE(GC_should_invoke_finalizers());
}

TEST(Finalizers, FinalizeAllRunsThoseOfLiveObjectsToo) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    Tally tally;
    Roots objects;
    build_many([&](std::size_t index) { objects[index] = tally.finalizable(); });
    GC_finalize_all();
    EXPECT_EQ(tally.count(), many);
}

TEST(FinalizationOrder, AReferentWaitsForTheNextCollection) {
    for (const Registration order : {GC_register_finalizer, GC_register_finalizer_ignore_self}) {
        Tally owners;
        Tally referents;
        build_many([&](std::size_t) {
            void** const between = new_words(1);
            *between = referents.finalizable(order);
            *owners.finalizable(order) = between;
        });
        collect_once();
        EXPECT_TRUE(owners.has_nearly_all());
        EXPECT_EQ(referents.count(), 0U);
        collect_once();
        EXPECT_TRUE(referents.has_nearly_all());
    }
}

// The cycles stay for good, and draw a warning from each later collection.
TEST(FinalizationOrder, CyclesAreNeverFinalized) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    GC_set_warn_proc(GC_ignore_warn_proc);
    Tally tally;
    build_many([&](std::size_t) {
        void** const alone = tally.finalizable();
        *alone = alone;
        for (const Registration order :
             {GC_register_finalizer, GC_register_finalizer_ignore_self}) {
            void** const first = tally.finalizable(order);
            void** const second = tally.finalizable(order);
            *first = second;
            *second = first;
        }
    });
    collect();
    collect();
    EXPECT_EQ(tally.count(), 0U);
}

TEST(FinalizationOrder, IgnoreSelfDisregardsPointersIntoTheObject) {
    Tally tally;
    build_many([&](std::size_t) {
        void** const object = tally.finalizable(GC_register_finalizer_ignore_self);
        object[0] = object;
        object[1] = object + 1;
    });
    collect_once();
    EXPECT_TRUE(tally.has_nearly_all());
}

TEST(FinalizationOrder, NoOrderFinalizesACycleAtOnce) {
    Tally firsts;
    Tally seconds;
    build_many([&](std::size_t) {
        void** const first = firsts.finalizable(GC_register_finalizer_no_order);
        void** const second = seconds.finalizable(GC_register_finalizer_no_order);
        *first = second;
        *second = first;
    });
    collect_once();
    EXPECT_TRUE(firsts.has_nearly_all());
    EXPECT_TRUE(seconds.has_nearly_all());
}

TEST(FinalizationOrder, UnreachableWaitsEvenForUnorderedOwners) {
    ASSERT_TRUE(GC_get_java_finalization());
    Tally owners;
    Tally resources;
    build_many([&](std::size_t) {
        void* const resource = resources.finalizable(GC_register_finalizer_unreachable);
        *owners.finalizable(GC_register_finalizer_no_order) = resource;
    });
    collect_once();
    EXPECT_TRUE(owners.has_nearly_all());
    EXPECT_EQ(resources.count(), 0U);
    collect_once();
    EXPECT_TRUE(resources.has_nearly_all());
}

} // namespace
} // namespace tenure::test
