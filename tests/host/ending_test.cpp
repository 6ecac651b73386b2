// The ends of threads, heaps, libraries and processes.
#include "host/hosts.hpp"

#include <csignal>
#include <dlfcn.h>
#include <latch>

namespace tenure::test {
namespace {

TENURE_SUITE(Endings);

[[noreturn]] void exit_while_busy(Heap& heap, bool from_other_thread) {
    static std::atomic<int> deaths{0};
    const auto work = [] {
        for (;;) {
            use_everything(deaths);
        }
    };
    const auto leave = [&heap] {
        while (heap.stats().young_collections < 2) {
            use_everything(deaths);
        }
        std::exit(7); // NOLINT(concurrency-mt-unsafe)
    };
    // No thread may attach to a Heap that exit() has destroyed.
    static std::latch attached{1};
    attached_thread(heap, [work] {
        attached.count_down();
        work();
    }).detach();
    attached.wait();
    if (from_other_thread) {
        attached_thread(heap, leave).detach();
        work();
    }
    leave();
    std::abort();
}

TEST_P(Endings, ExitWhileThreadsAllocateAndCyclesRun) {
    const std::string busy = flags("-Xmx16m -XX:GCStressInterval=500 -Xlog:gc*:/dev/null");
    const auto run = [&](bool is_static, bool from_other_thread) {
        static std::optional<Heap> destroyed_by_exit;
        std::optional<Heap> local;
        exit_while_busy((is_static ? destroyed_by_exit : local).emplace(busy), from_other_thread);
    };
    for (const bool is_static : {false, true}) {
        for (const bool from_other_thread : {false, true}) {
            EXPECT_EXIT(run(is_static, from_other_thread), testing::ExitedWithCode(7), "");
        }
    }
}

TEST_P(Endings, ExitFromAListener) {
    const auto run = [] {
        static Heap heap{flags()};
        heap.set_listener([](const Event&) { std::exit(7); }); // NOLINT(concurrency-mt-unsafe)
        heap.collect();
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(7), "");
}

TEST_P(Endings, AListenerMayMakeAndDestroyAnotherHeap) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    heap.set_listener([&](const Event&) {
        const Heap other{"-Xmx4m"};
        make<Mortal>(deaths);
    });
    heap.collect();
    heap.set_listener({});
    EXPECT_GT(deaths, 0);
}

/// A global of the program, made before those of the library.
struct LastWords {
    LastWords() = default;
    LastWords(const LastWords&) = delete;
    LastWords& operator=(const LastWords&) = delete;
    ~LastWords() {
        if (action != nullptr) {
            action();
        }
    }

    void (*action)() = nullptr;
} last_words;

TEST_P(Endings, AThreadEndsWhileAttachedInTheDestructorOfAGlobal) {
    const auto run = [] {
        static Heap& heap = *new Heap{flags()};
        last_words.action = [] {
            std::thread{[] { static_cast<void>(new Attach{heap}); }}.join();
            _exit(internals(heap).threads.attached_count() == 1 ? 7 : 1);
        };
        std::exit(0); // NOLINT(concurrency-mt-unsafe)
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(7), "");
}

TEST_P(Endings, AKeysDestructorMayUseTheHeapAndDetachInAnyRound) {
    static pthread_key_t key;
    static int rounds_left = 0;
    Heap heap{flags()};
    const auto destructor = [](void* attach) {
        if (--rounds_left > 0) {
            pthread_setspecific(key, attach);
        } else {
            delete static_cast<Attach*>(attach);
        }
        EXPECT_TRUE(rounds_left != 2 || is_list(make_list(3), 3));
    };
    ASSERT_EQ(pthread_key_create(&key, destructor), 0);
    for (const int rounds : {1, 3}) {
        rounds_left = rounds;
        std::jthread{[&] { pthread_setspecific(key, new Attach{heap}); }}.join();
        EXPECT_EQ(internals(heap).threads.attached_count(), 1U);
    }
    pthread_key_delete(key);
}

TEST_P(Endings, AHeapLastsUntilTheLastThreadDetaches) {
    const Holdings before;
    for (const bool detaches : {true, false}) {
        std::atomic<int> deaths{0};
        std::optional<Heap> heap{flags()};
        const Root<Mortal> mortal = make<Mortal>(deaths);
        std::latch attached{1};
        std::latch destroyed{1};
        std::jthread other{[&] {
            union Scope {
                explicit Scope(Heap& of) : attach{of} {}
                ~Scope() {} // NOLINT(modernize-use-equals-default): that would delete it
                Attach attach;
            } scope{*heap};
            const Node* const list = make_list(100, kb);
            attached.count_down();
            destroyed.wait();
            make_garbage(20 * mb);
            EXPECT_TRUE(is_list(list, 100));
            EXPECT_EQ(deaths, 0);
            if (detaches) {
                scope.attach.~Attach();
            }
        }};
        attached.wait();
        CaptureStderr();
        heap.reset();
        EXPECT_THAT(GetCapturedStderr(), HasSubstr("while 1 other thread was still attached"));
        destroyed.count_down();
        other.join();
        EXPECT_EQ(deaths, 1);
    }
    expect_nothing_left_since(before, 20);
}

TEST_P(Endings, AThousandHeapsLeaveNothingBehind) {
    std::atomic<int> deaths{0};
    const auto use_a_heap = [&](bool fully) {
        Heap heap{
            flags(std::string{"-Xmx4m -XX:-UseTransparentHugePages "} +
                  (fully ? "-XX:+UsePerfData -XX:+StartAttachListener -Xlog:gc:/dev/null" : ""))};
        make<Node>();
        if (fully) {
            use_everything(deaths);
            heap.collect();
        }
    };
    use_a_heap(true);
    const Holdings before;
    for (std::size_t round = 0; round < scaled(1000); ++round) {
        use_a_heap(round % 25 == 0);
    }
    expect_nothing_left_since(before, scaled(1000));
    EXPECT_EQ(std::signal(SIGURG, SIG_DFL), SIG_DFL);
}

TEST_P(Endings, AHundredRoundsOfDlopenLeaveNothingBehind) {
    const auto use_the_plugin = [] {
        void* const plugin = dlopen(TENURE_PLUGIN, RTLD_NOW);
        ASSERT_NE(plugin, nullptr) << dlerror(); // NOLINT(concurrency-mt-unsafe)
        const auto use = reinterpret_cast<bool (*)(const char*)>(dlsym(plugin, "use_a_heap"));
        EXPECT_TRUE(use(flags("-Xmx4m -XX:-UseTransparentHugePages").c_str()));
        EXPECT_EQ(dlclose(plugin), 0);
        EXPECT_EQ(dlopen(TENURE_PLUGIN, RTLD_NOW | RTLD_NOLOAD), nullptr);
        // Neither this nor the end of the thread may lead into the code that has gone.
        EXPECT_EQ(std::raise(SIGURG), 0);
    };
    std::jthread{use_the_plugin}.join();
    const Holdings before;
    for (std::size_t round = 0; round < scaled(100); ++round) {
        std::jthread{use_the_plugin}.join();
    }
    expect_nothing_left_since(before, scaled(100));
}

TEST_P(Endings, TenThousandShortThreadsOfWhichHalfNeverDetach) {
    Heap heap{flags("-Xmx8m")};
    const Node* const list = make_list(100, kb);
    const auto visit = [&heap](bool detaches) {
        alignas(Attach) std::array<char, sizeof(Attach)> place{};
        const Attach* const attach = new (place.data()) Attach{heap};
        EXPECT_TRUE(is_list(make_list(4, 256), 4));
        if (detaches) {
            attach->~Attach();
        }
    };
    const Holdings before;
    for (std::size_t pair = 0; pair < scaled(5000); ++pair) {
        const std::array<std::jthread, 2> both{std::jthread{visit, true},
                                               std::jthread{visit, false}};
    }
    EXPECT_TRUE(is_list(list, 100));
    std::size_t records = 0;
    internals(heap).threads.for_each([&](const auto& /*mutator*/) { ++records; });
    EXPECT_LE(records, 3U);
    EXPECT_EQ(internals(heap).threads.attached_count(), 1U);
    expect_nothing_left_since(before, 1000);
}

} // namespace
} // namespace tenure::test
