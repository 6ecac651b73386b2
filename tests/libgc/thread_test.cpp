#include "support.hpp"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <latch>
#include <thread>

namespace tenure::test {
namespace {

/// Lets one thread wait, with its stack as it is, while another looks at the heap.
struct Meeting {
    std::latch arrived{1};
    std::latch released{1};

    void stand_still() {
        arrived.count_down();
        released.wait();
    }

    void expect_all_to_stay(const Watch& watch) {
        arrived.wait();
        EXPECT_TRUE(watch.all_stay());
        released.count_down();
    }
};

[[gnu::noinline]] void with_leaves_on_stack(Watch& watch, const std::function<void()>& then) {
    void* leaves[many];
    watch.fill_with_leaves(leaves, many);
    then();
    GC_reachable_here(&leaves[0]);
}

void call_through(decltype(&GC_do_blocking) wrapper, std::function<void()> body) {
    const GC_fn_type call = [](void* function) {
        (*static_cast<std::function<void()>*>(function))();
        return function;
    };
    EXPECT_EQ(wrapper(call, &body), &body);
}

TEST(Threads, AStackIsARootUntilItsThreadEnds) {
    Watch watch;
    Meeting meeting;
    {
        const GcThread thread{[&] {
            EXPECT_TRUE(GC_thread_is_registered());
            with_leaves_on_stack(watch, [&] { meeting.stand_still(); });
        }};
        meeting.expect_all_to_stay(watch);
    }
    EXPECT_TRUE(watch.nearly_all_go());
}

TEST(Threads, AnyOfThemMayCollect) {
    Watch watch;
    with_leaves_on_stack(watch,
                         [&] { const GcThread thread{[&] { EXPECT_TRUE(watch.all_stay()); }}; });
}

TEST(Threads, ArgumentsAndResultsLiveUntilTheJoin) {
    static std::atomic<std::size_t> ended;
    static pthread_key_t key;
    ended = 0;
    ASSERT_EQ(pthread_key_create(&key, [](void*) { ++ended; }), 0);
    const auto returns = +[](void* leaf) {
        pthread_setspecific(key, &key);
        return leaf;
    };
    const auto exits = +[](void* leaf) -> void* {
        pthread_setspecific(key, &key);
        GC_pthread_exit(leaf);
    };
    Watch watch;
    std::vector<pthread_t> threads(40);
    for (std::size_t index = 0; index < threads.size(); ++index) {
        const auto body = index % 2 == 0 ? returns : exits;
        // Boehm holds what GC_pthread_exit was given no longer than the thread's stack.
        void* const argument = body == returns ? watch.leaf() : &key;
        ASSERT_EQ(GC_pthread_create(&threads[index], nullptr, body, argument), 0);
    }
    while (ended < threads.size()) {
        std::this_thread::yield();
    }
    EXPECT_TRUE(watch.all_stay());
    for (const pthread_t thread : threads) {
        void* result = nullptr;
        EXPECT_EQ(GC_pthread_join(thread, &result), 0);
        EXPECT_TRUE(result == &key || GC_base(result) != nullptr);
    }
    pthread_key_delete(key);
}

TEST(Threads, DetachedAndCancelledOnesDoNotHoldUpCollections) {
    const auto allocate = +[](void*) { return GC_malloc(100); };
    const auto wait_for_ever = +[](void*) -> void* {
        for (;;) {
            pause();
        }
    };
    // The cancellation has to land while the thread is stopped, which it does now and then.
    for (int round = 0; round < 500; ++round) {
        pthread_t detached{};
        pthread_t cancelled{};
        ASSERT_EQ(GC_pthread_create(&detached, nullptr, allocate, nullptr), 0);
        ASSERT_EQ(GC_pthread_create(&cancelled, nullptr, wait_for_ever, nullptr), 0);
        EXPECT_EQ(GC_pthread_detach(detached), 0);
        EXPECT_EQ(GC_pthread_cancel(cancelled), 0);
        collect();
        void* result = nullptr;
        EXPECT_EQ(GC_pthread_join(cancelled, &result), 0);
        EXPECT_EQ(result, PTHREAD_CANCELED);
    }
}

TEST(Threads, AForeignOneRegistersItself) {
    GC_allow_register_threads();
    Watch watch;
    Meeting meeting;
    const std::jthread thread{[&] {
        GC_stack_base base{};
        EXPECT_EQ(GC_get_stack_base(&base), GC_SUCCESS);
        EXPECT_GT(address_of(base.mem_base), address_of(&base));
        for (const bool last : {false, true}) {
            EXPECT_FALSE(GC_thread_is_registered());
            EXPECT_EQ(GC_register_my_thread(&base), GC_SUCCESS);
            EXPECT_EQ(GC_register_my_thread(&base), GC_DUPLICATE);
            EXPECT_TRUE(GC_thread_is_registered());
            if (last) {
                with_leaves_on_stack(watch, [&] { meeting.stand_still(); });
            }
            EXPECT_EQ(GC_unregister_my_thread(), GC_SUCCESS);
        }
    }};
    meeting.expect_all_to_stay(watch);
}

TEST(Threads, ACreatedOneIsAlreadyRegistered) {
    const GcThread thread{[] {
        const GC_stack_base_func enter = [](GC_stack_base* base, void*) -> void* {
            EXPECT_EQ(GC_register_my_thread(base), GC_DUPLICATE);
            return nullptr;
        };
        GC_call_with_stack_base(enter, nullptr);
    }};
}

TEST(Threads, ObjectsAreFreedByOthersThanTheirMakers) {
    Roots objects{20 * many};
    Watch watch;
    for (int round = 0; round < 3; ++round) {
        const GcThread thread{[&] {
            std::for_each(objects.begin(), objects.end(), GC_free);
            std::generate(objects.begin(), objects.end(), [] { return GC_malloc(24); });
        }};
    }
    for (void* const object : objects) {
        ASSERT_TRUE(is_filled(object, 24, 0));
        *static_cast<void**>(object) = watch.leaf();
    }
    EXPECT_TRUE(watch.all_stay());
}

TEST(Threads, TheWrappedMaskNeverBlocksTheStopSignal) {
    EXPECT_EQ(GC_get_suspend_signal(), SIGPWR);
    EXPECT_EQ(GC_get_thr_restart_signal(), SIGXCPU);
    Watch watch;
    Meeting meeting;
    const GcThread thread{[&] {
        sigset_t all;
        sigfillset(&all);
        EXPECT_EQ(GC_pthread_sigmask(SIG_BLOCK, &all, nullptr), 0);
        with_leaves_on_stack(watch, [&] { meeting.stand_still(); });
    }};
    meeting.expect_all_to_stay(watch);
}

TEST(Blocking, TheThreadIsNotSignalledAndItsOlderFramesCount) {
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    Watch watch;
    std::latch blocked{1};
    {
        const auto wait_for_input = [&] {
            pollfd input{ends[0], POLLIN, 0};
            blocked.count_down();
            EXPECT_EQ(poll(&input, 1, -1), 1) << "any handled signal would interrupt it";
        };
        const GcThread thread{[&] {
            with_leaves_on_stack(watch, [&] { call_through(GC_do_blocking, wait_for_input); });
        }};
        blocked.wait();
        EXPECT_TRUE(watch.all_stay());
        EXPECT_TRUE(watch.all_stay());
        close(ends[1]);
    }
    close(ends[0]);
}

TEST(Blocking, ActiveCallsNestWithin) {
    for (const bool ends_blocked : {false, true}) {
        Watch watch;
        Meeting meeting;
        const std::function<void(int)> descend = [&](int depth) {
            with_leaves_on_stack(watch, [&] {
                if (depth > 0) {
                    call_through(GC_do_blocking, [&] {
                        call_through(GC_call_with_gc_active, [&] { descend(depth - 1); });
                    });
                } else if (ends_blocked) {
                    call_through(GC_do_blocking, [&] { meeting.stand_still(); });
                } else {
                    collect();
                    call_through(GC_call_with_gc_active, [&] { meeting.stand_still(); });
                }
            });
        };
        const GcThread thread{[&] { descend(2); }};
        meeting.expect_all_to_stay(watch);
    }
}

/// Counts up for as long as it is allowed to run, with leaves on its stack.
struct Spinner {
    Watch watch;
    std::atomic<std::uint64_t> turns{0};
    std::atomic<bool> done{false};
    GcThread thread{[this] {
        with_leaves_on_stack(watch, [this] {
            while (!done) {
                ++turns;
            }
        });
    }};

    ~Spinner() { done = true; }

    void wait_for_a_turn() const {
        for (const std::uint64_t before = turns; turns == before;) {
            std::this_thread::yield();
        }
    }
};

TEST(Suspension, LastsThroughCollections) {
    Spinner spinner;
    spinner.wait_for_a_turn();
    const pthread_t id = spinner.thread.id();
    GC_suspend_thread(id);
    EXPECT_TRUE(GC_is_thread_suspended(id));
    const std::uint64_t turns = spinner.turns;
    EXPECT_TRUE(spinner.watch.all_stay());
    EXPECT_EQ(spinner.turns, turns);
    GC_resume_thread(id);
    EXPECT_FALSE(GC_is_thread_suspended(id));
    spinner.wait_for_a_turn();
}

TEST(Suspension, OfTheWholeWorld) {
    Spinner spinner;
    spinner.wait_for_a_turn();
    GC_stop_world_external();
    const std::uint64_t before = spinner.turns;
    usleep(10'000);
    const std::uint64_t after = spinner.turns;
    GC_start_world_external();
    EXPECT_EQ(before, after);
    spinner.wait_for_a_turn();
}

} // namespace
} // namespace tenure::test
