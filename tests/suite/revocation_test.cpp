// Taking a bias from its owner, whatever that thread is doing.
#include "support/collector_test.hpp"
#include "support/lock_states.hpp"
#include "support/run_length.hpp"

#include <latch>
#include <optional>

namespace tenure::test {
namespace {

TENURE_SUITE(Revocations);

constexpr const char* revocable = "-Xmx16m -XX:+UseBiasedLocking ";

/// What the owner does until the latch opens.
using Pastime = std::function<void(std::latch&)>;

void spin_without_polling(std::latch& latch) {
    while (!latch.try_wait()) {
    }
}

void sleep_attached(std::latch& latch) { latch.wait(); }

void sleep_in_blocking(std::latch& latch) {
    const Blocking blocking;
    latch.wait();
}

void lock_other_objects(std::latch& latch) {
    for (Node* const own = make<Node>(); !latch.try_wait();) {
        locked_once(own);
    }
}

/// `meanwhile` runs when the owner has its bias, and the lock too if `holds`.
void expect_revocation(Heap& heap, bool holds, const Pastime& pastime,
                       const std::function<void()>& meanwhile = {}) {
    const Root node{make<Node>()};
    std::latch biased{1};
    std::latch done{1};
    const std::jthread owner = attached_thread(heap, [&] {
        std::optional<Synchronized> lock{node};
        ++node->value;
        if (!holds) {
            lock.reset();
        }
        biased.count_down();
        pastime(done);
    });
    biased.wait();
    if (meanwhile) {
        meanwhile();
    }
    EXPECT_NE(bias_of(node), 0U);
    const std::uint64_t pauses = heap.stats().pause_count;
    const Rival rival{heap, node};
    EXPECT_EQ(rival.has_entered(), !holds);
    EXPECT_EQ(bias_of(node), 0U);
    EXPECT_EQ(heap.stats().pause_count, pauses);
    done.count_down();
}

// Without the signal, a pause or a handshake with all threads would wait for this one for ever.
void expect_revocation_from_any_owner(const std::string& flags) {
    for (const char* const signal : {"-XX:+UseStopSignal", "-XX:-UseStopSignal"}) {
        Heap heap{flags + signal};
        const auto use_another_heap = [&](std::latch& latch) {
            const Heap other{flags + signal};
            lock_other_objects(latch);
        };
        for (const Pastime& pastime :
             std::initializer_list<Pastime>{spin_without_polling, sleep_attached, sleep_in_blocking,
                                            lock_other_objects, use_another_heap}) {
            expect_revocation(heap, false, pastime);
            expect_revocation(heap, true, pastime);
        }
    }
}

TEST_P(Revocations, NeedNoPauseAndNoHelpFromTheOwner) {
    expect_revocation_from_any_owner(flags(revocable));
}

TEST(EpsilonRevocations, NeedNoPauseAndNoHelpFromTheOwner) {
    expect_revocation_from_any_owner(std::string{"-XX:+UseEpsilonGC "} + revocable);
}

// The stop signal settles the owner's entries, and leaves a sleeping owner dozing.
TEST_P(Revocations, WorkAfterACollectionHasStoppedTheOwner) {
    Heap heap{flags(revocable)};
    for (const auto pastime : {spin_without_polling, sleep_attached}) {
        for (const bool holds : {false, true}) {
            expect_revocation(heap, holds, pastime, [&] { churn(heap, Stacks::ignore); });
        }
    }
}

TEST_P(Revocations, WorkWhenTheOwnerHasDetachedOrEnded) {
    Heap heap{flags(revocable)};
    Node* const first = make<Node>();
    Node* const second = make<Node>();
    locked_once(make<Node>()); // so that this thread does not inherit the owner's key
    std::latch detached{1};
    std::latch done{1};
    std::jthread owner{[&] {
        {
            const Attach attach{heap};
            locked_once(first);
            locked_once(second);
        }
        detached.count_down();
        done.wait();
    }};
    detached.wait();
    EXPECT_EQ(bias_of(locked_once(first)), 0U);
    done.count_down();
    owner.join();
    EXPECT_NE(bias_of(second), 0U);
    EXPECT_EQ(bias_of(locked_once(second)), 0U);
}

TEST_P(Revocations, AreNotNeededByAThreadThatTakesAnEndedOnesPlace) {
    Heap heap{flags(revocable)};
    Node* const node = make<Node>();
    for (int count = 0; count < 3; ++count) {
        attached_thread(heap, [node] { EXPECT_NE(bias_of(locked_once(node)), 0U); }).join();
    }
}

TEST_P(Revocations, AThreadThatEndsInsideAScopePassesItsKeyToNoOther) {
    const auto abandon_a_lock = [] {
        Heap heap{flags(revocable)};
        Node* const node = make<Node>();
        alignas(Synchronized) std::byte never_ended[sizeof(Synchronized)];
        attached_thread(heap, [&] { new (never_ended) Synchronized{node}; }).join();
        const Rival rival{heap, node};
        std::_Exit(rival.has_entered() ? 1 : 0);
    };
    EXPECT_EXIT(abandon_a_lock(), testing::ExitedWithCode(0), "");
}

TEST_P(Revocations, AHashByAnyThreadLeavesTheLockHeld) {
    Heap heap{flags(revocable)};
    using Hasher = std::function<void(const std::function<void()>&)>;
    for (const Hasher& run : std::initializer_list<Hasher>{
             [](const auto& hash) { hash(); },
             [](const auto& hash) {
                 const Blocking blocking;
                 hash();
             },
             [&](const auto& hash) { attached_thread(heap, hash).join(); },
             [](const auto& hash) { std::jthread{hash}.join(); },
         }) {
        Node* const node = make<Node>();
        std::optional<Synchronized> lock{node};
        EXPECT_NE(bias_of(node), 0U);
        std::size_t hash = 0;
        run([&] { hash = identity_hash(node); });
        EXPECT_EQ(bias_of(node), 0U);
        {
            const Rival rival{heap, node};
            EXPECT_FALSE(rival.has_entered());
            lock.reset();
        }
        EXPECT_EQ(identity_hash(node), hash);
    }
}

// Its stores take the slow path, here because all of them are checked.
TEST_P(Revocations, AThreadThatCannotLockInlineLeavesNoRoomForABias) {
    const Heap heap{flags(std::string{revocable} + "-Xcheck:refs")};
    Node* const node = make<Node>();
    const Synchronized lock{node};
    EXPECT_EQ(lock_state(node), LockState::thin);
    EXPECT_EQ(bias_of(node), 0U);
    EXPECT_NE(header_of(node) >> 32, 0U) << "it has no identity";
}

// The steps of try_lock(), with a revocation before its store and a check-in after it.
TEST_P(Revocations, AnEntryThatIsWrittenTooLateReleasesNothing) {
    Heap heap{flags(revocable)};
    Node* const node = locked_once(make<Node>());
    const std::uint64_t key = bias_of(node);
    std::latch taken{1};
    std::latch done{1};
    const std::jthread taker = attached_thread(heap, [&] {
        const Synchronized lock{node};
        taken.count_down();
        done.wait();
    });
    taken.wait();
    detail::LockEntry* const entry = detail::unused_entry();
    EXPECT_FALSE(detail::publish_entry(*entry, reinterpret_cast<detail::LockEntry>(node), key));
    { const Blocking checks_in; }
    detail::write_entry(*entry, 0);
    detail::unlock_slow(entry);
    EXPECT_EQ(lock_state(node), LockState::thin);
    done.count_down();
}

// Each object is biased to whichever thread comes first, and taken from it while it is in use.
TEST_P(Revocations, RaceWithLocksHashesAndCollections) {
    constexpr long thread_count = 3;
    constexpr long locks_each = 40;
    for (const char* const threshold : {"99999999", "100"}) {
        Heap heap{flags(std::string{revocable} + "-XX:GCStressInterval=4999 " +
                        "-XX:BiasedLockingBulkRevokeThreshold=" + threshold)};
        const Root nodes = make_array<Ref<Node>>(scaled(1000));
        for (Ref<Node>& node : *nodes) {
            node = make<Node>();
        }
        std::atomic<std::size_t> arrivals{0};
        std::vector<std::jthread> threads;
        while (threads.size() < thread_count) {
            threads.push_back(attached_thread(heap, [&, hashes = threads.empty()] {
                // Threads that run at once take successive turns, so they meet at one object.
                for (std::size_t turn = 0; (turn = arrivals++) < nodes->size() * thread_count;) {
                    Node* const node = (*nodes)[turn / thread_count];
                    for (long count = 0; count < locks_each; ++count) {
                        const Synchronized lock{node};
                        const long seen = opaque(node)->value;
                        if (count % 8 == 0) {
                            const Synchronized again{node};
                            node->next = make<Node>();
                        }
                        opaque(node)->value = seen + 1;
                    }
                    if (hashes && turn % 4 == 0) {
                        static_cast<void>(identity_hash(node));
                    }
                }
            }));
        }
        threads.clear();
        for (const Node* const node : *nodes) {
            ASSERT_EQ(node->value, thread_count * locks_each);
            ASSERT_EQ(lock_state(node), LockState::idle);
        }
    }
}

} // namespace
} // namespace tenure::test
