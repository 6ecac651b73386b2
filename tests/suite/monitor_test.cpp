#include "support/collector_test.hpp"
#include "support/lock_states.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <latch>
#include <optional>

namespace tenure::test {
namespace {

using namespace std::chrono_literals;

TENURE_SUITE(Monitors);

struct Meeting {
    int arrived = 0;
    int left = 0;
    bool open = false;
};

/// Returns once `count` threads have counted themselves and released the lock by waiting.
void await_arrivals(const Root<Meeting>& meeting, int count) {
    for (;; std::this_thread::yield()) {
        const Synchronized lock{meeting};
        if (meeting->arrived == count) {
            return;
        }
    }
}

TEST_P(Monitors, AreThinAndReentrant) {
    const Heap heap{flags()};
    Node* const node = make<Node>();
    const std::size_t hash = identity_hash(node);
    {
        const Synchronized outer{node};
        {
            const Synchronized other{make_array<int>(3)};
            const Synchronized inner{Ref{node}};
        }
        EXPECT_EQ(lock_state(node), LockState::thin);
        EXPECT_EQ(identity_hash(node), hash);
    }
    EXPECT_EQ(lock_state(node), LockState::idle);
    EXPECT_THROW(const Synchronized lock{Root<Node>{}}, std::invalid_argument);
    EXPECT_THROW(const Synchronized lock{&hash}, std::invalid_argument);
}

TEST_P(Monitors, ScopesMayEndInAnyOrder) {
    const Heap heap{flags()};
    Node* const a = make<Node>();
    Node* const b = make<Node>();
    std::optional<Synchronized> first{a};
    std::optional<Synchronized> again{a};
    const Synchronized last{b};
    first.reset();
    EXPECT_EQ(lock_state(a), LockState::thin);
    again.reset();
    EXPECT_EQ(lock_state(a), LockState::idle);
    EXPECT_EQ(lock_state(b), LockState::thin);
}

TEST_P(Monitors, ALockedObjectMoves) {
    Heap heap{flags()};
    make_garbage(64 * kb);
    const Root node{make<Node>(7)};
    const Address before = address_of(node);
    {
        const Synchronized lock{node};
        churn(heap, Stacks::ignore);
        EXPECT_NE(address_of(node), before);
        EXPECT_EQ(lock_state(node), LockState::thin);
        const Synchronized again{node};
        heap.verify();
    }
    EXPECT_EQ(lock_state(node), LockState::idle);
    EXPECT_EQ(node->value, 7);
}

TEST_P(Monitors, KeepTheirObjectAliveOnlyWhileHeld) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    {
        const Synchronized lock{make<Mortal>(deaths)};
        reclaim(heap);
        EXPECT_EQ(deaths, 0);
    }
    reclaim(heap);
    EXPECT_EQ(deaths, 1);
}

TEST_P(Monitors, AThreadLocksInSeveralHeaps) {
    Heap first{flags()};
    const Root outer{make<Node>()};
    const Synchronized lock{outer};
    for (int round = 0; round < 2; ++round) {
        const Heap second{flags()};
        Node* const inner = make<Node>();
        const Synchronized inner_lock{inner};
        EXPECT_EQ(lock_state(inner), LockState::thin);
        const Attach back{first};
        const Synchronized again{outer};
    }
    EXPECT_EQ(lock_state(outer), LockState::thin);
}

TEST_P(Monitors, InflateUnderContentionAndDeflateWhenIdle) {
    Heap heap{flags()};
    const Root node{make<Node>()};
    std::optional<Synchronized> lock{node};
    std::jthread rival = attached_thread(heap, [node] {
        const Synchronized own{node};
        node->value *= 2;
    });
    while (lock_state(node) != LockState::inflated) {
        std::this_thread::yield();
    }
    churn(heap, Stacks::ignore);
    node->value = 21;
    lock.reset();
    rival.join();
    EXPECT_EQ(node->value, 42);
    EXPECT_EQ(lock_state(node), LockState::idle);
}

TEST_P(Monitors, ExcludeOtherThreadsDuringCollections) {
    Heap heap{flags("-Xmx16m -XX:GCStressInterval=499")};
    constexpr long thread_count = 4;
    const long rounds = static_cast<long>(scaled(5000));
    const Root counter{make<Node>(0, make<Node>())};
    std::latch start{thread_count};
    std::vector<std::jthread> threads;
    while (threads.size() < thread_count) {
        threads.push_back(attached_thread(heap, [&, counter] {
            start.arrive_and_wait();
            for (long round = 0; round < rounds; ++round) {
                const Synchronized lock{counter};
                const long seen = counter->next->value;
                if (round % 64 == 0) {
                    std::this_thread::yield();
                }
                const Synchronized again{counter};
                counter->next = make<Node>(seen + 1);
            }
        }));
    }
    threads.clear();
    EXPECT_EQ(counter->next->value, thread_count * rounds);
    EXPECT_EQ(lock_state(counter), LockState::idle);
}

TEST_P(Monitors, WaitReleasesEveryLevelAndRestoresThem) {
    Heap heap{flags()};
    const Root meeting{make<Meeting>()};
    const std::jthread guest = attached_thread(heap, [meeting] {
        const Synchronized outer{meeting};
        {
            Synchronized inner{meeting};
            ++meeting->arrived;
            inner.wait();
            EXPECT_TRUE(meeting->open);
        }
        EXPECT_NE(lock_state(meeting), LockState::idle);
    });
    await_arrivals(meeting, 1);
    churn(heap, Stacks::ignore);
    Synchronized lock{meeting};
    meeting->open = true;
    lock.notify_one();
}

TEST_P(Monitors, NotifyOneWakesTheFirstAndNotifyAllTheRest) {
    Heap heap{flags()};
    const Root meeting{make<Meeting>()};
    std::vector<std::jthread> guests;
    for (int count = 1; count <= 4; ++count) {
        guests.push_back(attached_thread(heap, [meeting] {
            Synchronized lock{meeting};
            ++meeting->arrived;
            EXPECT_EQ(lock.wait_for(std::chrono::hours::max()), std::cv_status::no_timeout);
            ++meeting->left;
        }));
        await_arrivals(meeting, count);
    }
    std::optional<Synchronized> lock{meeting};
    lock->notify_one();
    lock.reset();
    guests.front().join();
    lock.emplace(meeting);
    EXPECT_EQ(meeting->left, 1);
    lock->notify_all();
    lock.reset();
    guests.clear();
    EXPECT_EQ(meeting->left, 4);
    EXPECT_EQ(lock_state(meeting), LockState::idle);
}

TEST_P(Monitors, WaitForTimesOutAndHoldsTheLockAgain) {
    const Heap heap{flags()};
    Node* const node = make<Node>();
    Synchronized lock{node};
    lock.notify_all();
    EXPECT_EQ(lock.wait_for(1ms), std::cv_status::timeout);
    EXPECT_EQ(lock.wait_for(std::chrono::hours::min()), std::cv_status::timeout);
    EXPECT_FALSE(lock.wait_for(0.5ms, [] { return false; }));
    EXPECT_TRUE(lock.wait_for(1h, [] { return true; }));
    EXPECT_EQ(lock_state(node), LockState::thin);
}

// One consumer often times out, so that timeouts race with notifications.
TEST_P(Monitors, ABoundedQueueLosesNothing) {
    Heap heap{flags("-Xmx16m -XX:GCStressInterval=199")};
    const long items = static_cast<long>(scaled(1500));
    const Root queue{make<Vector<Ref<Node>>>()};
    long sum = 0;
    std::vector<std::jthread> threads;
    for (const bool impatient : {false, true}) {
        threads.push_back(attached_thread(heap, [=] {
            for (long item = 1; item <= items; ++item) {
                Synchronized lock{queue};
                lock.wait([&] { return queue->size() < 2; });
                queue->push_back(make<Node>(item));
                lock.notify_all();
            }
        }));
        threads.push_back(attached_thread(heap, [=, &sum] {
            for (long item = 1; item <= items; ++item) {
                Synchronized lock{queue};
                const auto has_item = [&] { return !queue->empty(); };
                if (!lock.wait_for(impatient ? 5us : 1h, has_item)) {
                    lock.wait(has_item);
                }
                sum += queue->back()->value;
                queue->pop_back();
                lock.notify_all();
            }
        }));
    }
    threads.clear();
    EXPECT_EQ(sum, items * (items + 1));
    EXPECT_EQ(lock_state(queue), LockState::idle);
}

struct Drawable {
    virtual int draw() { return 1; }

protected:
    ~Drawable() = default;
};

struct Clickable {
    virtual int click() { return 2; }

protected:
    ~Clickable() = default;
};

struct LockedButton final : Drawable, Clickable {
    using Fields = tenure::Fields<LockedButton>;
};

TEST_P(Monitors, APolymorphicBaseLeadsToTheWholeObject) {
    const Heap heap{flags()};
    LockedButton* const button = make<LockedButton>();
    const Synchronized lock{static_cast<Clickable*>(button)};
    EXPECT_EQ(lock_state(button), LockState::thin);
}

TEST_P(Monitors, LockingOnAnUnattachedThreadSaysSo) {
    const auto lock_unattached = [] {
        const Heap heap{flags()};
        std::jthread{[node = make<Node>()] { const Synchronized lock{node}; }}.join();
    };
    EXPECT_DEATH(lock_unattached(), "not attached to a heap locked a monitor");
}

} // namespace
} // namespace tenure::test
