#include "host/hosts.hpp"
#include "support/sanitizers.hpp"

#include <fstream>
#include <latch>
#include <poll.h>
#include <sys/syscall.h>

namespace tenure::test {
namespace {

TENURE_SUITE(IdleThreads);

constexpr const char* poisoning_for_the_idle = "-Xmx16m -XX:GCStressInterval=1000000";

/// A place where one thread waits, outside any Blocking, and counts the signals that it gets.
class Doorbell {
public:
    Doorbell() { EXPECT_EQ(pipe(ends_.data()), 0); }
    ~Doorbell() {
        close(ends_[0]);
        close(ends_[1]);
    }
    Doorbell(const Doorbell&) = delete;
    Doorbell& operator=(const Doorbell&) = delete;

    __attribute__((noinline)) void wait() {
        waiter_ = syscall(SYS_gettid);
        ++waits_;
        pollfd wanted{ends_[0], POLLIN, 0};
        while (poll(&wanted, 1, -1) < 0) {
            ++interruptions_;
        }
        char byte = 0;
        EXPECT_EQ(read(ends_[0], &byte, 1), 1);
    }

    void ring() { EXPECT_EQ(write(ends_[1], "!", 1), 1); }

    /// Returns once the thread sleeps in its `count`th wait.
    void await_sleeper(int count) const {
        EXPECT_TRUE(eventually([&] { return waits_ == count; }));
        let_other_threads_fall_asleep();
    }

    [[nodiscard]] int interruptions() const { return interruptions_; }

    /// Whether the kernel shows where the thread sleeps. An emulator's does not show the program's.
    [[nodiscard]] bool can_be_watched() const {
        std::ifstream file{"/proc/self/task/" + std::to_string(waiter_) + "/syscall"};
        long number = -1;
        file >> number;
#if defined(SYS_poll)
        return number == SYS_poll || number == SYS_ppoll;
#else
        return number == SYS_ppoll;
#endif
    }

private:
    std::array<int, 2> ends_{};
    std::atomic<long> waiter_{0};
    std::atomic<int> waits_{0};
    std::atomic<int> interruptions_{0};
};

/// A collection with several stops may come again before the thread is back asleep.
bool leaves_alone_in_the_end(Heap& heap, const Doorbell& bell) {
    return eventually([&] {
        const int before = bell.interruptions();
        heap.collect_young();
        let_other_threads_fall_asleep();
        return bell.interruptions() == before;
    });
}

// ThreadSanitizer runs the handler after the call has returned.
#if !defined(TENURE_TEST_TSAN)
TEST_P(IdleThreads, OneThatSleepsOnIsNotSignalledAgain) {
    Heap heap{flags(poisoning_for_the_idle)};
    Doorbell bell;
    const std::jthread sleeper = attached_thread(heap, [&] {
        Node* const list = make_list(50, kb);
        bell.wait();
        list->next = list->next.get();
        EXPECT_TRUE(is_list(list, 50));
        EXPECT_TRUE(is_list(make_list(50, kb), 50));
    });
    bell.await_sleeper(1);
    if (bell.can_be_watched()) {
        EXPECT_TRUE(leaves_alone_in_the_end(heap, bell));
        const int before = bell.interruptions();
        for (int round = 0; round < 3; ++round) {
            churn(heap);
        }
        heap.verify();
        EXPECT_EQ(bell.interruptions(), before);
    }
    bell.ring();
}
#endif

void expect_one_that_has_woken_to_be_scanned_again(Heap& heap) {
    std::atomic<int> deaths{0};
    Doorbell bell;
    std::atomic<Mortal*> handed{nullptr};
    // It sleeps in the same call of the same frame each time, and meets no barrier in between.
    std::jthread sleeper = attached_thread(heap, [&] {
        Mortal* volatile held = nullptr;
        for (int round = 0; round < 2; ++round) {
            bell.wait();
            held = handed.exchange(nullptr);
        }
        static_cast<void>(held);
    });
    bell.await_sleeper(1);
    heap.collect_young();
    let_other_threads_fall_asleep();
    heap.collect_young();
    let_other_threads_fall_asleep();
    Root<Mortal> root = make<Mortal>(deaths);
    handed = root.get();
    bell.ring();
    bell.await_sleeper(2);
    root = nullptr;
    heap.collect_young(Stacks::ignore);
    reclaim(heap);
    EXPECT_EQ(deaths, 0);
    bell.ring();
    sleeper.join();
    reclaim(heap);
    EXPECT_EQ(deaths, 1);
}

TEST_P(IdleThreads, OneThatHasWokenIsScannedAgain) {
    Heap heap{flags(poisoning_for_the_idle)};
    expect_one_that_has_woken_to_be_scanned_again(heap);
}

// Among many, ZGC looks for those that have woken before its pause, and not in it.
TEST_P(IdleThreads, OneThatHasWokenAmongManyIsScannedAgain) {
    Heap heap{flags(poisoning_for_the_idle)};
    constexpr std::size_t count = 20;
    std::latch attached{count};
    std::latch done{1};
    std::vector<std::jthread> others;
    while (others.size() < count) {
        others.push_back(attached_thread(heap, [&] {
            const Node* const list = make_list(10);
            attached.count_down();
            done.wait();
            EXPECT_TRUE(is_list(list, 10));
        }));
    }
    attached.wait();
    expect_one_that_has_woken_to_be_scanned_again(heap);
    done.count_down();
}

TEST_P(IdleThreads, ThoseThatWakeDuringCollectionsKeepTheirObjects) {
    Heap heap{flags(poisoning_for_the_idle)};
    std::atomic<bool> done{false};
    std::vector<std::jthread> sleepers;
    for (int i = 1; i <= 4; ++i) {
        sleepers.push_back(attached_thread(heap, [&, i] {
            Node* const holder = make_pinned<Node>();
            for (std::size_t round = 1; !done; ++round) {
                holder->next = make_list(round % 20 + 1, 64);
                const Synchronized lock{holder};
                const std::size_t hash = identity_hash(holder);
                std::this_thread::sleep_for(i * i * 300us);
                ASSERT_EQ(identity_hash(holder), hash);
                ASSERT_TRUE(is_list(holder->next, round % 20 + 1));
            }
        }));
    }
    for (std::size_t round = 0; round < scaled(100); ++round) {
        round % 8 == 0 ? heap.collect() : heap.collect_young();
        make_garbage(64 * kb);
        std::this_thread::sleep_for(100us);
    }
    done = true;
    heap.verify();
}

// The pause may be arming that slot, which it has seen blank.
TEST_P(IdleThreads, OneThatWakesInAPauseConstructsNoIntegerUntilItEnds) {
    Heap heap{flags()};
    Doorbell bell;
    std::atomic<bool> constructed{false};
    const std::jthread sleeper = attached_thread(heap, [&] {
        bell.wait();
        Value value = Value::integer(5);
        constructed = opaque(&value)->as_integer() == 5;
    });
    bell.await_sleeper(1);
    heap.collect_young();
    let_other_threads_fall_asleep();
    bool constructed_in_pause = true;
    const Blocking blocking;
    internals(heap).policy().inspect([&] {
        bell.ring();
        std::this_thread::sleep_for(20ms);
        constructed_in_pause = constructed;
    });
    EXPECT_FALSE(constructed_in_pause);
    EXPECT_TRUE(eventually([&] { return constructed.load(); }));
}

// A young pause marks the headers of pinned objects while it copies the others.
TEST_P(IdleThreads, OneThatWakesInAPauseStillFindsTheStartOfItsYoungObject) {
    Heap heap{flags("-Xmx256m -Xmn96m")};
    std::atomic<bool> done{false};
    const std::jthread sleeper = attached_thread(heap, [&] {
        while (!done) {
            Node* const young = make<Node>();
            const std::size_t hash = identity_hash(young);
            std::this_thread::sleep_for(2ms);
            ASSERT_EQ(identity_hash(young), hash);
        }
    });
    for (std::size_t round = 0; round < scaled(20); ++round) {
        const Root list = make_list(scaled(400'000));
        heap.collect_young();
        heap.collect_young();
    }
    done = true;
}

} // namespace
} // namespace tenure::test
