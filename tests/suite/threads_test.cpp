#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"
#include "support/run_length.hpp"

#include <csignal>
#include <latch>
#include <mutex>
#include <poll.h>
#include <unistd.h>

namespace tenure::test {
namespace {

using namespace std::chrono_literals;

TENURE_SUITE(Threads);

enum class Waiter { sleeps, spins };

/// Collects while another thread is in `wait`, holding a list by its stack alone. `release` is what
/// ends the wait, so a collector that needs the thread's help never returns.
void collect_while(const std::string& flags, const std::function<void()>& wait,
                   const std::function<void()>& release, Waiter kind = Waiter::sleeps) {
    Heap heap{flags};
    std::latch ready{1};
    int waiter_id = 0;
    const std::jthread waiter = attached_thread(heap, [&] {
        const Node* const list = make_list(50, kb);
        waiter_id = gettid();
        ready.count_down();
        wait();
        EXPECT_TRUE(is_list(list, 50));
    });
    ready.wait();
    for (int i = 0; i < 3; ++i) {
        if (kind == Waiter::sleeps) {
            wait_until_asleep(waiter_id);
        }
        churn(heap);
    }
    release();
}

class Pipe {
public:
    Pipe() { EXPECT_EQ(pipe(ends_.data()), 0); }
    ~Pipe() { std::ranges::for_each(ends_, close); }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;

    [[nodiscard]] int output() const { return ends_[0]; }
    void send() const { EXPECT_EQ(write(ends_[1], "!", 1), 1); }

private:
    std::array<int, 2> ends_{};
};

TEST_P(Threads, OneThatSpinsDoesNotBlockACollection) {
    std::atomic<bool> done{false};
    const auto spin = [&] {
        while (!done) {
        }
    };
    collect_while(
        flags(), spin, [&] { done = true; }, Waiter::spins);
}

TEST_P(Threads, OneThatSleepsDoesNotBlockACollection) {
    std::atomic<bool> done{false};
    const auto doze = [&] {
        while (!done) {
            std::this_thread::sleep_for(20ms);
        }
    };
    collect_while(flags(), doze, [&] { done = true; });
}

// A sleeper is signalled only once, so nothing orders the later pauses' writes to these slots
// before its first read of them. ThreadSanitizer reports a race unless those writes are atomic.
TEST_P(Threads, OneThatSleptThroughPausesReadsTheSlotsThatTheyWrote) {
    for (const bool through_root : {true, false}) {
        Heap heap{flags()};
        Node* const holder = make<Node>();
        const Root root{make_list(10)};
        holder->next = make_list(20);
        std::atomic<int> sleeper_id{0};
        std::atomic<bool> done{false};
        const std::jthread sleeper = attached_thread(heap, [&] {
            sleeper_id = gettid();
            // Relaxed pairs with nothing: the test needs a wake that orders no write.
            while (!done.load(std::memory_order_relaxed)) {
                std::this_thread::sleep_for(100ms);
            }
            EXPECT_TRUE(through_root ? is_list(root, 10) : is_list(holder->next, 20));
        });
        while (sleeper_id == 0) {
            std::this_thread::yield();
        }
        for (int i = 0; i < 3; ++i) {
            wait_until_asleep(sleeper_id);
            churn(heap);
        }
        done = true;
    }
}

TEST_P(Threads, AReadIntoTheHeapIsRestartedAndItsBufferStaysPut) {
    const Pipe pipe;
    const auto receive = [&] {
        Array<char>* const buffer = make_array<char>(1);
        EXPECT_EQ(read(pipe.output(), buffer->data(), 1), 1);
        EXPECT_EQ(buffer->at(0), '!');
    };
    collect_while(flags(), receive, [&] { pipe.send(); });
}

TEST_P(Threads, OneThatWaitsForAMutexDoesNotBlockACollection) {
    std::mutex mutex;
    std::unique_lock held{mutex};
    collect_while(
        flags(), [&] { const std::scoped_lock lock{mutex}; }, [&] { held.unlock(); });
}

TEST_P(Threads, OneThatJoinsDoesNotBlockACollection) {
    std::latch done{1};
    std::jthread other{[&] { done.wait(); }};
    collect_while(
        flags(), [&] { other.join(); }, [&] { done.count_down(); });
}

TEST_P(Threads, OneThatBlockedEverySignalBeforeAttachingIsStillStopped) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    std::latch done{1};
    collect_while(
        flags(), [&] { done.wait(); }, [&] { done.count_down(); });
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

TEST_P(Threads, BlockingIsNeverSignalledAndKeepsItsPointers) {
    Heap heap{flags()};
    const Pipe pipe;
    std::latch blocked{1};
    int waiter_id = 0;
    const std::jthread waiter = attached_thread(heap, [&] {
        Node* const list = make_list(50, kb);
        {
            const Blocking outer;
            const Blocking nested;
            list->value = 0;
            waiter_id = gettid();
            blocked.count_down();
            pollfd input{pipe.output(), POLLIN, 0};
            EXPECT_EQ(poll(&input, 1, -1), 1);
            list->value += 50;
        }
        EXPECT_TRUE(is_list(list, 50));
    });
    blocked.wait();
    for (int i = 0; i < 5; ++i) {
        wait_until_asleep(waiter_id);
        churn(heap);
    }
    pipe.send();
}

TEST_P(Threads, AStopLeavesErrnoAlone) {
    std::atomic<bool> done{false};
    const auto watch = [&] {
        volatile int& error = errno;
        error = EDOM;
        while (!done && error == EDOM) {
        }
        EXPECT_EQ(+error, EDOM);
    };
    collect_while(
        flags(), watch, [&] { done = true; }, Waiter::spins);
}

TEST_P(Threads, TheyAttachBlockAndLeaveDuringCollections) {
    Heap heap{flags("-Xmx4m")};
    const auto visit = [&] {
        for (std::size_t i = 0; i < scaled(300); ++i) {
            const Attach attach{heap};
            const Node* const list = make_list(20, kb);
            {
                const Blocking blocking;
                std::this_thread::yield();
            }
            ASSERT_TRUE(is_list(list, 20));
        }
    };
    for (int wave = 0; wave < 2; ++wave) {
        const std::array visitors{std::jthread{visit}, std::jthread{visit}, std::jthread{visit}};
        churn(heap);
    }
    heap.verify();
}

TEST_P(Threads, UnattachedOnesMayCallEveryMemberOfHeapAtOnce) {
    Heap heap{flags()};
    const Node* const list = make_list(100, kb);
    const auto call = [&] {
        for (int i = 0; i < 5; ++i) {
            const std::uint64_t before = heap.stats().old_collections;
            heap.collect_young();
            heap.collect();
            heap.run_finalizers();
            heap.verify();
            EXPECT_GT(heap.stats().old_collections, before);
        }
    };
    { const std::array callers{std::jthread{call}, std::jthread{call}}; }
    EXPECT_TRUE(is_list(list, 100));
}

TEST_P(Threads, UsingTheHeapUnattachedEndsWithAMessage) {
    const auto unattached = [](void (*use)(Node*, const Root<Node>&)) {
        const Heap heap{flags()};
        const Root root = make_list(2);
        std::jthread{use, root.get(), root}.join();
    };
    using Held = const Root<Node>&;
    const testing::KilledBySignal aborts{SIGABRT};
    EXPECT_EXIT(unattached([](Node*, Held) { make<Node>(); }), aborts, "not attached");
    EXPECT_EXIT(unattached([](Node*, Held) { make_pinned<Node>(); }), aborts, "not attached");
    EXPECT_EXIT(unattached([](Node* node, Held) { opaque(node->next.get()); }), aborts,
                "not attached");
    EXPECT_EXIT(unattached([](Node* node, Held) { node->next = node; }), aborts, "not attached");
    EXPECT_EXIT(unattached([](Node*, Held root) { opaque(root.get()); }), aborts, "not attached");
}

TEST_P(Threads, AllocatingAfterTheHeapIsGoneEndsWithAMessage) {
    const auto allocate_late = [] {
        {
            const Heap heap{flags()};
            make<Node>();
        }
        make<Node>();
    };
    EXPECT_EXIT(allocate_late(), testing::KilledBySignal{SIGABRT}, "not attached");
}

} // namespace
} // namespace tenure::test
