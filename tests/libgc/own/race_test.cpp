// Each test hides the only pointers to new objects where the marker has already been.
#include "held_marking.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>

namespace tenure::test {
namespace {

class DropInRaces : public testing::Test {
protected:
    void SetUp() override {
        if (!can_mark_concurrently()) {
            GTEST_SKIP() << "the kernel cannot track writes";
        }
        collect();
    }

    void expect_kept_in(void** slots, std::size_t count = many) {
        HeldMarking marking;
        watch.fill_with_leaves(slots, count);
        marking.finish();
        EXPECT_EQ(watch.alive(), count);
        EXPECT_TRUE(watch.all_stay());
    }

    Roots roots;
    Watch watch;
};

TEST_F(DropInRaces, AStoreIntoAMarkedObject) { expect_kept_in(new_holder(roots)); }

TEST_F(DropInRaces, AStoreIntoTheEndOfALargeObject) {
    constexpr std::size_t words = 100'000;
    roots[0] = new_words(words);
    expect_kept_in(static_cast<void**>(roots[0]) + words - many);
}

TEST_F(DropInRaces, AStoreIntoAnUncollectableObject) { expect_kept_in(roots.begin()); }

TEST_F(DropInRaces, AStoreIntoATypedArray) {
    const GC_word first_word = 1;
    roots[0] = GC_calloc_explicitly_typed(many, word_bytes, GC_make_descriptor(&first_word, 1));
    expect_kept_in(static_cast<void**>(roots[0]));
}

TEST_F(DropInRaces, AStoreIntoStaticData) {
    static std::array<void*, many> slots;
    expect_kept_in(slots.data());
    slots = {};
}

TEST_F(DropInRaces, AStoreOntoTheStack) {
    std::array<void*, many> slots{};
    expect_kept_in(slots.data());
}

TEST_F(DropInRaces, AStoreByTheKernel) {
    void** const holder = new_holder(roots);
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    HeldMarking marking;
    for (std::size_t index = 0; index < many; ++index) {
        void* const leaf = watch.leaf();
        ASSERT_EQ(write(ends[1], &leaf, word_bytes), word_bytes);
        ASSERT_EQ(read(ends[0], holder + index, word_bytes), word_bytes);
    }
    marking.finish();
    EXPECT_EQ(watch.alive(), many);
    close(ends[0]);
    close(ends[1]);
}

TEST_F(DropInRaces, AnUncollectableObjectThatIsMadeMeanwhile) {
    HeldMarking marking;
    auto** const slots = static_cast<void**>(GC_malloc_uncollectable(many * word_bytes));
    watch.fill_with_leaves(slots, many);
    marking.finish();
    EXPECT_EQ(watch.alive(), many);
    GC_free(slots);
}

TEST_F(DropInRaces, AChangeToWhatAMarkProcedureReads) {
    static std::vector<void*> outside;
    outside.assign(many, nullptr);
    const GC_mark_proc mark = [](GC_word*, GC_ms_entry* top, GC_ms_entry* limit, GC_word) {
        for (void*& slot : outside) {
            top = GC_mark_and_push(slot, top, limit, &slot);
        }
        return top;
    };
    const unsigned kind = GC_new_kind(GC_new_free_list(), GC_MAKE_PROC(GC_new_proc(mark), 0), 0, 1);
    roots[0] = GC_generic_malloc(16, static_cast<int>(kind));
    // Enough to trace that the first pause to call the procedure cannot be the last.
    for (std::size_t count = 0; count < 1'000'000; ++count) {
        void** const link = new_words(1);
        *link = std::exchange(outside[0], link);
        roots[1] = link;
    }
    collect();
    roots[1] = nullptr;
    GC_set_time_limit(0);
    HeldMarking marking;
    GC_enable();
    const GC_word before = GC_get_gc_no();
    GC_collect_a_little();
    GC_disable();
    ASSERT_EQ(GC_get_gc_no(), before);
    GC_set_time_limit(GC_TIME_UNLIMITED);
    watch.fill_with_leaves(&outside[1], many - 1);
    marking.finish();
    EXPECT_EQ(watch.alive(), many - 1);
    outside.clear();
}

TEST_F(DropInRaces, TheDataOfAFinalizerThatIsRegisteredMeanwhile) {
    std::ranges::generate(roots, [] { return new_words(1); });
    const GC_finalization_proc nothing = [](void*, void*) {};
    for (std::size_t index = 0; index < many / 2; ++index) {
        GC_register_finalizer(roots[index], nothing, nullptr, nullptr, nullptr);
    }
    HeldMarking marking;
    for (void* const object : roots) {
        GC_register_finalizer(object, nothing, watch.leaf(), nullptr, nullptr);
    }
    marking.finish();
    EXPECT_EQ(watch.alive(), many);
}

TEST_F(DropInRaces, WhatDiesDuringAMarkingIsFreedByIt) {
    HeldMarking marking;
    for (std::size_t count = 0; count < many; ++count) {
        watch.leaf();
    }
    marking.finish();
    EXPECT_LE(watch.alive(), few);
}

TEST_F(DropInRaces, ALargeObjectThatIsFreedMeanwhileIsNotReusedYet) {
    roots[0] = GC_malloc(megabyte);
    const std::uintptr_t hidden = ~address_of(roots[0]);
    HeldMarking marking;
    GC_enable();
    GC_free(std::exchange(roots[0], nullptr));
    GC_disable();
    EXPECT_TRUE(GC_is_heap_ptr(reinterpret_cast<void*>(~hidden)));
    marking.finish();
}

TEST_F(DropInRaces, LargeObjectsAreReusedWhileCollectionIsDisabled) {
    HeldMarking marking;
    const std::size_t before = GC_get_heap_size();
    for (int count = 0; count < 200; ++count) {
        GC_free(GC_malloc(megabyte));
    }
    EXPECT_LT(GC_get_heap_size(), before + 10 * megabyte);
    marking.finish();
}

TEST(DropInPartialMarkings, CallNoMarkProcedureOfAnObjectThatHasBeenFinalized) {
    if (!in_own_process()) {
        return;
    }
    start_with("-XX:GCStressInterval=2000");
    static std::size_t late_calls = 0;
    static std::size_t finalized = 0;
    const GC_mark_proc mark = [](GC_word* object, GC_ms_entry* top, GC_ms_entry*, GC_word) {
        late_calls += object[1];
        return top;
    };
    const GC_finalization_proc finalize = [](void* object, void*) {
        static_cast<GC_word*>(object)[1] = 1;
        ++finalized;
    };
    const unsigned kind = GC_new_kind(GC_new_free_list(), GC_MAKE_PROC(GC_new_proc(mark), 0), 0, 1);
    for (std::size_t count = 0; count < many; ++count) {
        GC_register_finalizer_no_order(GC_generic_malloc(16, static_cast<int>(kind)), finalize,
                                       nullptr, nullptr, nullptr);
        make_garbage(10'000);
    }
    EXPECT_GT(finalized, many / 2);
    EXPECT_LE(late_calls, few);
}

TEST(DropInPartialMarkings, KeepWhatOnlyAnOldObjectOrItsFinalizerPointsTo) {
    if (!in_own_process()) {
        return;
    }
    start_with("-XX:GCStressInterval=100");
    if (!can_mark_concurrently()) {
        return;
    }
    Roots roots;
    Watch watch;
    void** const holder = new_holder(roots);
    const GC_finalization_proc nothing = [](void*, void*) {};
    Roots finalizable;
    for (void*& object : finalizable) {
        GC_register_finalizer(object = new_words(1), nothing, nullptr, nullptr, nullptr);
    }
    collect();
    for (std::size_t index = 0; index < many; ++index) {
        holder[index] = watch.leaf();
        GC_register_finalizer(finalizable[index], nothing, watch.leaf(), nullptr, nullptr);
        make_garbage(1024);
    }
    EXPECT_EQ(watch.alive(), 2 * many);
    EXPECT_NE(log_so_far().find("Partial marking"), std::string::npos);
}

} // namespace
} // namespace tenure::test
