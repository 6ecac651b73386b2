#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

namespace tenure::test {
namespace {

TENURE_SUITE(PoolThreads);
TENURE_SUITE_FOR(PoolThreadDeaths, only({Collector::g1}));

/// A pool of one thread, which knows nothing of heaps.
class PoolOfOne {
public:
    PoolOfOne() = default;
    ~PoolOfOne() { run({}); }
    PoolOfOne(const PoolOfOne&) = delete;
    PoolOfOne& operator=(const PoolOfOne&) = delete;

    void run(std::function<void()> task) {
        std::unique_lock lock{lock_};
        task_ = std::move(task);
        changed_.notify_all();
        changed_.wait(lock, [&] { return !task_; });
    }

private:
    void serve() {
        std::unique_lock lock{lock_};
        for (bool goes_on = true; goes_on;) {
            changed_.wait(lock, [&] { return task_.has_value(); });
            goes_on = static_cast<bool>(*task_);
            if (goes_on) {
                (*task_)();
            }
            task_.reset();
            changed_.notify_all();
        }
    }

    std::mutex lock_;
    std::condition_variable changed_;
    std::optional<std::function<void()>> task_;
    std::jthread thread_{[this] { serve(); }};
};

void expect_to_run_in(Heap& heap) {
    ASSERT_EQ(Heap::current(), &heap);
    const Node* const list = make_list(10);
    heap.collect();
    EXPECT_EQ(heap.size_of(list).deep_count, 10);
}

TEST_P(PoolThreads, OutliveOneHeapAfterAnother) {
    std::array<PoolOfOne, 2> workers;
    testing::internal::CaptureStderr();
    for (int round = 0; round < 3; ++round) {
        std::atomic<int> deaths = 0;
        std::size_t with_heap = 0;
        {
            Heap heap{flags("-Xmx256m")};
            for (PoolOfOne& worker : workers) {
                worker.run([&] {
                    EXPECT_EQ(Heap::current(), nullptr);
                    heap.attach_this_thread();
                    make<Mortal>(deaths);
                });
                worker.run([&] { expect_to_run_in(heap); });
            }
            churn(heap);
            with_heap = address_space_bytes();
        }
        EXPECT_EQ(deaths, 2);
        EXPECT_LE(address_space_bytes() + 256 * mb, with_heap);
        workers[0].run([] {
            safepoint();
            const Blocking blocking;
        });
    }
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_P(PoolThreads, MayEndWhileTheirHeapDoes) {
    for (int round = 0; round < 20; ++round) {
        std::atomic<int> deaths = 0;
        std::optional<Heap> heap{std::in_place, flags()};
        std::atomic<bool> is_idle = false;
        const std::jthread thread{[&] {
            heap->attach_this_thread();
            make<Mortal>(deaths);
            is_idle = true;
            for (int poll = 0; poll < round * round * 200; ++poll) {
                safepoint();
            }
        }};
        while (!is_idle) {
            std::this_thread::yield();
        }
        heap.reset();
        EXPECT_EQ(deaths, 1);
    }
}

TEST_P(PoolThreads, SwitchHeapsAndReturnAtTheEndOfAScope) {
    Heap first{flags()};
    Heap second{flags()};
    PoolOfOne{}.run([&] {
        const Node* list = nullptr;
        {
            const Attach attach{first};
            first.attach_this_thread();
            list = make_list(5);
        }
        churn(first);
        EXPECT_TRUE(is_list(list, 5));
        for (Heap* const heap : {&second, &first, &second, &first}) {
            heap->attach_this_thread();
            expect_to_run_in(*heap);
        }
        {
            const Attach attach{second};
            second.attach_this_thread();
            expect_to_run_in(second);
        }
        expect_to_run_in(first);
        for (Heap* const heap : {&first, &second}) {
            {
                const Blocking blocking;
                heap->attach_this_thread();
                expect_to_run_in(*heap);
            }
            expect_to_run_in(first);
            {
                const Attach attach{first};
                heap->attach_this_thread();
            }
            expect_to_run_in(first);
        }
        EXPECT_TRUE(is_list(list, 5));
    });
    first.attach_this_thread();
    expect_to_run_in(first);
    second.attach_this_thread();
    expect_to_run_in(second);
}

TEST_P(PoolThreads, MaySwitchHeapsInsideAScope) {
    Heap first{flags()};
    Heap second{flags()};
    std::thread{[&] {
        first.attach_this_thread();
        Node* const node = make<Node>();
        scoped(Escapes::refuse, [&] { second.attach_this_thread(); });
        first.attach_this_thread();
        node->next = make<Node>(1);
        EXPECT_TRUE(is_list(node->next, 1));
    }}.join();
}

TEST_P(PoolThreads, StillHoldTheHeapInsideAnAttach) {
    std::atomic<int> deaths = 0;
    PoolOfOne worker;
    std::optional<Heap> heap{std::in_place, flags()};
    std::optional<Attach> attach;
    worker.run([&] {
        heap->attach_this_thread();
        attach.emplace(*heap);
    });
    testing::internal::CaptureStderr();
    heap.reset();
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("still attached"));
    worker.run([&] {
        make<Mortal>(deaths);
        attach.reset();
    });
    EXPECT_EQ(deaths, 1);
}

TEST_P(PoolThreads, AreRefusedWithoutTheStopSignal) {
    Heap heap{flags("-Xmx16m -XX:-UseStopSignal")};
    EXPECT_THAT([&] { heap.attach_this_thread(); },
                testing::ThrowsMessage<std::logic_error>(testing::HasSubstr("tenure::Attach")));
}

TEST_P(PoolThreadDeaths, UnlockingInAnotherHeapStops) {
    const auto run = [] {
        Heap first{flags()};
        Heap second{flags()};
        first.attach_this_thread();
        Node* const node = make<Node>();
        const Synchronized outer{node};
        const Synchronized inner{node};
        second.attach_this_thread();
    };
    EXPECT_DEATH(run(), "Synchronized ended while its thread was attached to another heap");
}

TEST_P(PoolThreadDeaths, UsingAHeapThatHasEndedStops) {
    const auto allocate_too_late = [] {
        PoolOfOne worker;
        {
            Heap heap{flags()};
            worker.run([&] {
                heap.attach_this_thread();
                make<Node>();
            });
        }
        worker.run([] { opaque(make<Node>()); });
    };
    EXPECT_DEATH(allocate_too_late(), "after its heap was destroyed");
}

} // namespace
} // namespace tenure::test
