#include "host/hosts.hpp"
#include "support/random_mutator.hpp"

#include <filesystem>
#include <fstream>
#include <latch>

namespace tenure::test {
namespace {

TENURE_SUITE(Forks);
TENURE_SUITE_FOR(ForksInCycles, only({Collector::cms, Collector::g1}));
TENURE_SUITE_FOR(ForksThatWait, only({Collector::zgc, Collector::c4}));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(ForksThatWait); // with compressed references

bool goes_on(Heap& heap, RandomMutator& graph) {
    std::atomic<int> deaths{0};
    graph.check();
    graph.step(300);
    out_of_line([&] { use_everything(deaths); });
    attached_thread(heap, [] { make_garbage(mb); }).join();
    heap.collect_young();
    reclaim(heap);
    heap.verify();
    graph.check();
    return deaths == 1;
}

TEST_P(Forks, BothGoOnWhileOtherThreadsUseTheHeapAndMalloc) {
    std::atomic<int> deaths{0};
    Heap heap{flags("-Xmx64m -XX:ParallelGCThreads=2 -XX:+UseStringDeduplication "
                    "-XX:+ExplicitGCInvokesConcurrent")};
    RandomMutator graph{{.seed = test_seed(), .live_bytes = 128 * kb}};
    std::atomic<bool> done{false};
    const auto work = [&] {
        while (!done) {
            use_everything(deaths);
        }
    };
    const std::array threads{attached_thread(heap, work), attached_thread(heap, work),
                             attached_thread(heap, [&] {
                                 while (!done) {
                                     heap.collect();
                                     std::this_thread::sleep_for(1ms);
                                 }
                             })};
    for (std::size_t round = 0; round < scaled(8); ++round) {
        graph.step(200);
        EXPECT_EQ(Child{[&] { return goes_on(heap, graph); }}.status(), 0);
        graph.check();
    }
    done = true;
    heap.verify();
}

TEST_P(Forks, AChildHasOneThreadUntilItUsesTheHeapAndCanForkAgain) {
    Heap heap{flags()};
    RandomMutator graph{{.live_bytes = 64 * kb}};
    graph.step(500);
    const auto grandchild = [&] { return Child{[&] { return goes_on(heap, graph); }}.status(); };
    const Child child{[&] {
        return thread_count() == 1 && grandchild() == 0 && goes_on(heap, graph) &&
               grandchild() == 0;
    }};
    EXPECT_EQ(child.status(), 0);
}

TEST_P(Forks, AChildCanDestroyHeapsThatOtherThreadsWereAttachedTo) {
    std::atomic<int> deaths{0};
    std::optional<Heap> first{flags()};
    const Root<Mortal> in_first = make<Mortal>(deaths);
    std::optional<Heap> second{flags()};
    const Root<Mortal> in_second = make<Mortal>(deaths);
    std::latch attached{1};
    std::latch forked{1};
    const std::jthread other = attached_thread(*first, [&] {
        attached.count_down();
        forked.wait();
    });
    attached.wait();
    const Child child{[&] {
        first.reset();
        second.reset();
        return deaths == 2;
    }};
    forked.count_down();
    EXPECT_EQ(child.status(), 0);
    EXPECT_EQ(deaths, 0);
}

TEST_P(Forks, APoolsThreadMayForkBesideAnIdleOne) {
    std::atomic<int> deaths{0};
    std::optional<Heap> heap{flags()};
    const Root<Mortal> mortal = make<Mortal>(deaths);
    std::latch attached{1};
    std::latch forked{1};
    const std::jthread idle{[&] {
        heap->attach_this_thread();
        attached.count_down();
        forked.wait();
    }};
    attached.wait();
    std::jthread{[&] {
        heap->attach_this_thread();
        const Child child{[&] {
            churn(*heap);
            heap.reset();
            Heap next{flags()};
            next.attach_this_thread();
            churn(next);
            return deaths == 1;
        }};
        EXPECT_EQ(child.status(), 0);
    }}.join();
    forked.count_down();
}

TEST_P(Forks, AThreadThatIsNotAttachedMayFork) {
    Heap heap{flags()};
    const Root<Node> list = make_list(100, kb);
    std::jthread{[&] {
        const Child child{[&] {
            const Attach attach{heap};
            churn(heap);
            return is_list(list, 100);
        }};
        EXPECT_EQ(child.status(), 0);
    }}.join();
}

TEST_P(Forks, AChildRunsTheFinalizersThatHadNotBegunAndNoOthers) {
    std::atomic<int> begun{0};
    std::latch forked{1};
    const pid_t parent = getpid();
    Heap heap{flags()};
    out_of_line([&] {
        for (int i = 0; i < 5; ++i) {
            register_finalizer(make<Node>(), [&](Node* /*node*/) {
                if (++begun == 2 && getpid() == parent) {
                    forked.wait();
                }
            });
        }
    });
    heap.collect(Stacks::ignore);
    ASSERT_TRUE(eventually([&] { return begun == 2; }));
    const Child child{[&] {
        reclaim(heap);
        return begun == 5;
    }};
    forked.count_down();
    EXPECT_EQ(child.status(), 0);
    heap.run_finalizers();
    EXPECT_EQ(begun, 5);
}

TEST_P(Forks, AChildGetsItsOwnLogAndCounters) {
    const std::filesystem::path folder = testing::TempDir() + std::to_string(getpid());
    create_directory(folder);
    Heap heap{flags("-Xmx16m -XX:+UsePerfData -XX:+StartAttachListener -Xlog:gc:" +
                    (folder / "%p.log").string())};
    const std::size_t threads = thread_count();
    const Child child{[&] {
        heap.collect();
        const bool has_every_thread = thread_count() == threads;
        heap.~Heap();
        return has_every_thread;
    }};
    EXPECT_EQ(child.status(), 0);
    const auto log_of = [&](pid_t process) {
        std::ifstream file{folder / (std::to_string(process) + ".log")};
        return std::string{std::istreambuf_iterator<char>{file}, {}};
    };
    EXPECT_THAT(log_of(child.id()), HasSubstr("System.gc()"));
    EXPECT_THAT(log_of(getpid()), Not(HasSubstr("System.gc()")));
    remove_all(folder);
}

TEST_P(Forks, FromAListenerEndsWithAMessage) {
    const auto fork_in_listener = [] {
        Heap heap{flags()};
        heap.set_listener([](const Event& /*event*/) { fork(); });
        heap.collect();
    };
    EXPECT_DEATH(fork_in_listener(), "a listener for a heap's events called fork");
}

TEST_P(ForksInCycles, TheChildDropsTheCycleAndTheParentEndsIt) {
    using enum Phase;
    const bool g1 = GetParam().collector == Collector::g1;
    Heap heap{flags("-Xmx16m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=0 "
                    "-XX:G1HeapWastePercent=0 -XX:+VerifyAfterGC")};
    RandomMutator graph{{.live_bytes = 256 * kb}};
    for (const Phase phase :
         {g1 ? root_region_scan : preclean, concurrent_mark, remark, sweep, g1 ? rebuild : reset}) {
        graph.step(1000);
        HeldCycle cycle{heap, Starter::collect};
        cycle.run_to(phase);
        graph.step(20);
        const Child child{[&] {
            {
                const Blocking blocking;
                internals(heap).phase_hook.set({});
            }
            return goes_on(heap, graph);
        }};
        EXPECT_EQ(child.status(), 0);
        cycle.finish();
        graph.check();
    }
}

struct Allocates {
    explicit Allocates(std::atomic<int>& deaths) : mortal{deaths} {}
    Allocates(const Allocates&) = delete;
    Allocates& operator=(const Allocates&) = delete;
    ~Allocates() {
        make<Node>();
        std::this_thread::sleep_for(1ms);
    }
    Mortal mortal;
    using Fields = tenure::Fields<Allocates>;
};

TEST_P(Forks, AChildThatOnlyEndsTheHeapRunsEachDestructorOnce) {
    std::atomic<int> deaths{0};
    std::optional<Heap> heap{flags()};
    const std::array roots{Root{make<Allocates>(deaths)}, Root{make<Allocates>(deaths)}};
    const Child child{[&] {
        heap.reset();
        return deaths == 2;
    }};
    EXPECT_EQ(child.status(), 0);
}

TEST_P(Forks, AListenerMayWaitForAThreadThatUsesTheHeap) {
    Heap heap{flags("-Xmx16m -XX:+ExplicitGCInvokesConcurrent")};
    std::mutex hosts_lock;
    heap.set_listener([&](const Event&) { const std::lock_guard lock{hosts_lock}; });
    std::atomic<bool> done{false};
    const Root<Node> root = make<Node>(7);
    const std::array threads{attached_thread(heap,
                                             [&] {
                                                 for (; !done; std::this_thread::sleep_for(20us)) {
                                                     const std::lock_guard lock{hosts_lock};
                                                     std::this_thread::sleep_for(200us);
                                                     EXPECT_EQ(root->value, 7);
                                                 }
                                             }),
                             std::jthread{[&] {
                                 for (; !done; std::this_thread::sleep_for(1ms)) {
                                     heap.collect();
                                 }
                             }}};
    for (std::size_t round = 0; round < scaled(20); ++round) {
        EXPECT_EQ(Child{[] { return true; }}.status(), 0);
    }
    done = true;
    heap.set_listener({});
}

TEST_P(ForksThatWait, ForTheEndOfTheCycle) {
    Heap heap{flags()};
    RandomMutator graph{{.live_bytes = 64 * kb}};
    graph.step(1000);
    HeldCycle cycle{heap, Starter::collect};
    cycle.run_to(Phase::old_relocation_started);
    const std::uint64_t before = heap.stats().old_collections;
    const std::jthread releaser{[&, forker = gettid()] {
        wait_until_asleep(forker);
        cycle.finish();
    }};
    const Child child{
        [&] { return heap.stats().old_collections == before + 1 && goes_on(heap, graph); }};
    EXPECT_EQ(child.status(), 0);
}

} // namespace
} // namespace tenure::test
