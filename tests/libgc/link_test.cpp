#include "tally.hpp"

#include <cstring>

namespace tenure::test {
namespace {

struct LinkCalls {
    decltype(&GC_register_long_link) add;
    decltype(&GC_move_long_link) move;
    decltype(&GC_unregister_long_link) remove;
};

constexpr LinkCalls short_links{GC_general_register_disappearing_link, GC_move_disappearing_link,
                                GC_unregister_disappearing_link};
constexpr LinkCalls long_links{GC_register_long_link, GC_move_long_link, GC_unregister_long_link};

/// Links outside the heap. What they hold is no pointer: the collector must not care.
class Links {
public:
    explicit Links(const LinkCalls& calls) : calls_{calls}, words_(many, this) {}
    Links(const Links&) = delete;
    Links& operator=(const Links&) = delete;
    ~Links() {
        for (void*& word : words_) {
            calls_.remove(&word);
        }
    }

    void** operator[](std::size_t index) { return &words_[index]; }

    void* add(std::size_t index, void* object) {
        EXPECT_EQ(calls_.add(&words_[index], object), GC_SUCCESS);
        return object;
    }

    [[nodiscard]] std::size_t cleared() const {
        std::size_t count = 0;
        with_alloc_lock([&] { count = std::count(words_.begin(), words_.end(), nullptr); });
        return count;
    }

private:
    LinkCalls calls_;
    std::vector<void*> words_;
};

TEST(WeakLinks, AreClearedAndForgottenWhenTheObjectDies) {
    for (const LinkCalls& calls : {short_links, long_links}) {
        Links links{calls};
        Roots objects;
        build_many([&](std::size_t index) { objects[index] = links.add(index, GC_malloc(8)); });
        collect();
        EXPECT_EQ(links.cleared(), 0U);
        objects.clear();
        collect();
        EXPECT_GE(links.cleared(), many - few);
        for (std::size_t index = 0; index < many; ++index) {
            const int was_registered = calls.remove(links[index]);
            ASSERT_EQ(was_registered, *links[index] != nullptr);
        }
    }
}

TEST(WeakLinks, ReportDuplicatesAndStrangers) {
    for (const LinkCalls& calls : {short_links, long_links}) {
        Links links{calls};
        void* const object = links.add(0, GC_malloc(8));
        links.add(1, object);
        EXPECT_EQ(calls.add(links[0], object), GC_DUPLICATE);
        EXPECT_EQ(calls.move(links[0], links[0]), GC_SUCCESS);
        EXPECT_EQ(calls.move(links[0], links[1]), GC_DUPLICATE);
        EXPECT_EQ(calls.move(links[2], links[3]), GC_NOT_FOUND);
        EXPECT_EQ(calls.remove(links[0]), 1);
        EXPECT_EQ(calls.remove(links[0]), 0);
        GC_reachable_here(object);
    }
}

TEST(WeakLinks, FollowTheLastObjectRegistered) {
    Links links{short_links};
    Roots objects;
    build_many([&](std::size_t index) {
        links.add(index, GC_malloc(8));
        objects[index] = GC_malloc(8);
        EXPECT_EQ(short_links.add(links[index], objects[index]), GC_DUPLICATE);
    });
    collect();
    EXPECT_EQ(links.cleared(), 0U);
}

TEST(WeakLinks, AreLeftAloneOnceMovedOrUnregistered) {
    for (const LinkCalls& calls : {short_links, long_links}) {
        Links from{calls};
        Links to{calls};
        Links removed{calls};
        build_many([&](std::size_t index) {
            removed.add(index, from.add(index, GC_malloc(8)));
            EXPECT_EQ(calls.move(from[index], to[index]), GC_SUCCESS);
            calls.remove(removed[index]);
        });
        collect();
        EXPECT_EQ(from.cleared() + removed.cleared(), 0U);
        EXPECT_GE(to.cleared(), many - few);
    }
}

TEST(WeakLinks, ShortOnesClearBeforeFinalizationAndLongOnesAfter) {
    Links short_ones{short_links};
    Links long_ones{long_links};
    Links to_referents{long_links};
    const OnDemand on_demand;
    Tally tally;
    build_many([&](std::size_t index) {
        void** const object = tally.finalizable(GC_register_finalizer_no_order);
        *object = to_referents.add(index, GC_malloc(8));
        long_ones.add(index, short_ones.add(index, object));
    });
    collect();
    EXPECT_GE(short_ones.cleared(), many - few);
    EXPECT_EQ(long_ones.cleared() + to_referents.cleared(), 0U);
    GC_invoke_finalizers();
    collect();
    EXPECT_GE(long_ones.cleared(), many - few);
    EXPECT_GE(to_referents.cleared(), many - few);
}

TEST(WeakLinks, InsideADeadObjectAreForgotten) {
    for (const LinkCalls& calls : {short_links, long_links}) {
        Roots targets;
        build_many([&](std::size_t index) {
            targets[index] = GC_malloc(8);
            calls.add(static_cast<void**>(GC_malloc_atomic(40)) + 2, targets[index]);
        });
        collect();
        Roots successors{20 * many};
        for (void*& successor : successors) {
            successor = std::memset(GC_malloc_atomic(40), 4, 40);
        }
        targets.clear();
        collect();
        for (void* const successor : successors) {
            ASSERT_TRUE(is_filled(successor, 40, 4));
        }
    }
}

TEST(WeakLinks, BreakAFinalizationCycle) {
    Tally tally;
    build_many([&](std::size_t) {
        void** const object = tally.finalizable();
        object[1] = object;
        EXPECT_EQ(GC_register_disappearing_link(&object[1]), GC_SUCCESS);
    });
    collect();
    EXPECT_TRUE(tally.has_nearly_all());
}

TEST(ToggleRefs, HoldWhileTheCallbackSaysStrong) {
    if (!in_own_process()) {
        return;
    }
    GC_INIT();
    static std::atomic<GC_ToggleRefStatus> answer;
    static std::atomic<std::size_t> questions;
    GC_set_toggleref_func([](void*) {
        ++questions;
        return answer.load();
    });
    for (const GC_ToggleRefStatus release : {GC_TOGGLE_REF_WEAK, GC_TOGGLE_REF_DROP}) {
        answer = GC_TOGGLE_REF_STRONG;
        Watch watch;
        build_many([&](std::size_t index) {
            void** const object = new_words(1);
            *object = watch.leaf();
            EXPECT_EQ(GC_toggleref_add(object, index % 2 == 0), GC_SUCCESS);
        });
        EXPECT_TRUE(watch.all_stay());
        answer = release;
        EXPECT_TRUE(watch.nearly_all_go());
        questions = 0;
        collect();
        EXPECT_LE(questions, release == GC_TOGGLE_REF_DROP ? 0 : few);
    }
}

} // namespace
} // namespace tenure::test
