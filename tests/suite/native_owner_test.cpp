#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"
#include "support/sanitizers.hpp"

#include <condition_variable>
#include <mutex>

// Objects that own malloc memory, and what the finalizer thread does to the program around it.

namespace tenure::test {
namespace {

TENURE_SUITE(NativeOwners);

struct Letter {
    std::string body;
    using Fields = tenure::Fields<Letter>;
};

TEST_P(NativeOwners, ThatDeclareNothingBringOnCollections) {
#if defined(TENURE_TEST_ASAN) || defined(TENURE_TEST_TSAN)
    GTEST_SKIP() << "a sanitizer's quarantine and shadow memory would be measured too";
#endif
    for (const std::size_t bytes : {16 * kb, 8 * mb}) {
        Heap heap{flags("-Xmx256m")};
        const std::size_t start = resident_bytes();
        for (std::size_t total = 0; total < 640 * mb; total += bytes) {
            make<Letter>(std::string(bytes, 'x'));
            if (total % (8 * mb) == 0) {
                // So that the speed of the threads that collect and destroy does not matter.
                let_other_threads_fall_asleep();
                heap.run_finalizers();
                ASSERT_LT(resident_bytes(), start + 320 * mb);
            }
        }
    }
}

TEST_P(NativeOwners, AreCollectedOnAnotherThreadThanTheirMakers) {
    Heap heap{flags("-Xmx256m")};
    std::atomic<int> collections{0};
    heap.set_listener([&, maker = std::this_thread::get_id()](const Event& event) {
        if (event.cause == "External Memory") {
            EXPECT_NE(std::this_thread::get_id(), maker);
            ++collections;
        }
    });
    std::vector<std::string> kept;
    while (collections == 0 && kept.size() < 200) {
        kept.emplace_back(4 * mb, 'x');
        make<Letter>();
        let_other_threads_fall_asleep();
    }
    heap.set_listener({});
    EXPECT_GT(collections, 0);
}

TEST_P(NativeOwners, AreNotBlamedForTheFirstUseOfALargeInitialHeap) {
#if defined(TENURE_TEST_ASAN) || defined(TENURE_TEST_TSAN)
    GTEST_SKIP() << "a sanitizer's shadow memory would be measured too";
#endif
    Heap heap{flags("-Xms1g -Xmx1g -Xmn600m")};
    std::atomic<int> collections{0};
    heap.set_listener([&](const Event& event) { collections += event.cause == "External Memory"; });
    for (std::size_t total = 0; total < 200 * mb; total += mb) {
        make_garbage(mb);
        make<Letter>();
    }
    let_other_threads_fall_asleep();
    heap.set_listener({});
    EXPECT_EQ(collections, 0);
}

TEST_P(NativeOwners, AProgramWithoutDestructorsIsNotCollectedForItsOwnMemory) {
    const Heap heap{flags("-Xmx256m")};
    std::vector<std::string> kept;
    for (int i = 0; i < 20; ++i) {
        kept.emplace_back(4 * mb, 'x');
        make_pinned<Node>();
    }
    EXPECT_EQ(heap.stats().old_collections, 0U);
}

/// Its destructor takes a lock.
struct Registered {
    Registered(std::mutex& own, int& counter, std::size_t bytes)
        : mutex{own}, deaths{counter}, weight{bytes} {}
    Registered(const Registered&) = delete;
    Registered& operator=(const Registered&) = delete;
    ~Registered() {
        const std::lock_guard lock{mutex};
        ++deaths;
    }

    std::mutex& mutex;
    int& deaths;
    ExternalMemory weight;
    using Fields = tenure::Fields<Registered>;
};

TEST_P(NativeOwners, WhoseDestructorsAreBlockedCostOneCollectionUntilTheyHaveRun) {
    std::mutex mutex;
    int deaths = 0;
    Heap heap{flags("-Xmx256m")};
    {
        const std::lock_guard held{mutex};
        for (int i = 0; i < 2400; ++i) {
            make<Registered>(mutex, deaths, 50 * kb);
        }
        EXPECT_EQ(heap.stats().old_collections, 1U);
    }
    // What was made meanwhile does not pass for live memory, which would raise the limit.
    heap.run_finalizers();
    for (int i = 0; i < 2400 && heap.stats().old_collections == 1; ++i) {
        make<Registered>(mutex, deaths, 50 * kb);
        ASSERT_LT(i, 1400);
    }
    reclaim(heap);
}

/// Stops the finalizer thread inside the tenth destructor.
struct Turnstile {
    void pass() {
        std::unique_lock lock{mutex};
        if (++arrived == 10) {
            changed.notify_all();
            changed.wait(lock, [&] { return open; });
        }
    }

    std::mutex mutex;
    std::condition_variable changed;
    int arrived = 0;
    bool open = false;
};

struct Passenger {
    explicit Passenger(Turnstile& own) : turnstile{own} {}
    Passenger(const Passenger&) = delete;
    Passenger& operator=(const Passenger&) = delete;
    ~Passenger() { turnstile.pass(); }

    Turnstile& turnstile;
    using Fields = tenure::Fields<Passenger>;
};

TEST_P(NativeOwners, ABusyFinalizerThreadKeepsNoObjectThatItHasDestroyed) {
    Turnstile turnstile;
    Heap heap{flags()};
    const Root queue = make<ReferenceQueue>();
    std::vector<Root<Phantom<Passenger>>> phantoms;
    for (int i = 0; i < 20; ++i) {
        phantoms.emplace_back(make<Phantom<Passenger>>(make<Passenger>(turnstile), queue));
    }
    heap.collect(Stacks::ignore);
    {
        std::unique_lock lock{turnstile.mutex};
        turnstile.changed.wait(lock, [&] { return turnstile.arrived == 10; });
    }
    heap.collect(Stacks::ignore);
    int freed = 0;
    while (queue->poll() != nullptr) {
        ++freed;
    }
    EXPECT_EQ(freed, 9);
    const std::lock_guard lock{turnstile.mutex};
    turnstile.open = true;
    turnstile.changed.notify_all();
}

} // namespace
} // namespace tenure::test
