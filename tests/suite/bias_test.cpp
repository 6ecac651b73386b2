// Which monitors are biased, and how a biased one behaves for its owner.
#include "support/collector_test.hpp"
#include "support/lock_states.hpp"

#include <deque>
#include <optional>

namespace tenure::test {
namespace {

TENURE_SUITE(Biases);

constexpr const char* with_biases = "-Xmx16m -XX:+UseBiasedLocking ";

TEST_P(Biases, TheOwnerLocksWithoutWritingTheHeader) {
    const Heap heap{flags(with_biases)};
    Node* const node = locked_once(make<Node>());
    auto* const numbers = locked_once(make_array<long>(3));
    const std::uint64_t header = header_of(node);
    ASSERT_NE(bias_of(node), 0U);
    {
        Synchronized outer{node};
        const Synchronized other{&(*numbers)[2]};
        const Synchronized inner{node};
        outer.notify_all();
        EXPECT_EQ(header_of(node), header);
        EXPECT_EQ(lock_state(numbers), LockState::idle);
        EXPECT_EQ(bias_of(numbers), bias_of(node));
    }
    EXPECT_EQ(header_of(node), header);
}

TEST_P(Biases, NeedTheFlagAndAnObjectWithoutAnIdentity) {
    const Heap biasing{flags(with_biases)};
    Node* const hashed = make<Node>();
    const std::size_t hash = identity_hash(hashed);
    EXPECT_EQ(bias_of(locked_once(hashed)), 0U);
    EXPECT_EQ(identity_hash(hashed), hash);

    const Heap plain{flags("-Xmx16m -XX:-UseBiasedLocking")};
    EXPECT_EQ(bias_of(locked_once(make<Node>())), 0U);
}

TEST_P(Biases, OnlyAnObjectOfThisHeapCanBeLocked) {
    const Heap first{flags(with_biases)};
    const Node* const foreign = locked_once(make<Node>());
    const Heap second{flags(with_biases)};
    locked_once(make<Node>());
    EXPECT_THROW(const Synchronized lock{foreign}, std::invalid_argument);
    EXPECT_THROW(const Synchronized lock{Root<Node>{}}, std::invalid_argument);
}

TEST_P(Biases, AnObjectMovesWhileItIsLockedAndKeepsItsBias) {
    Heap heap{flags(with_biases)};
    make_garbage(64 * kb);
    const Root node{locked_once(make<Node>(7))};
    const std::uint64_t key = bias_of(node);
    const Address before = address_of(node);
    {
        const Synchronized lock{node};
        churn(heap, Stacks::ignore);
        EXPECT_NE(address_of(node), before);
        heap.verify();
    }
    const Synchronized lock{node};
    EXPECT_EQ(lock_state(node), LockState::idle);
    EXPECT_EQ(bias_of(node), key);
    EXPECT_EQ(node->value, 7);
}

TEST_P(Biases, KeepTheirObjectAliveOnlyWhileHeld) {
    std::atomic<int> deaths{0};
    Heap heap{flags(with_biases)};
    {
        const Synchronized lock{make<Mortal>(deaths)};
        reclaim(heap);
        EXPECT_EQ(deaths, 0);
    }
    locked_once(make<Mortal>(deaths));
    reclaim(heap);
    EXPECT_EQ(deaths, 2);
}

// Deep enough to overflow the inline entries. A Blocking settles those that are in use.
TEST_P(Biases, AMonitorIsHeldUntilItsLastScopeEndsInWhateverOrder) {
    for (const char* const flag : {"-XX:+UseBiasedLocking", "-XX:-UseBiasedLocking"}) {
        Heap heap{flags(std::string{"-Xmx16m "} + flag)};
        for (const std::size_t depth : {2U, 3U, 12U}) {
            for (const std::size_t last : {std::size_t{0}, depth / 2, depth - 1}) {
                for (const std::size_t settled_after : {std::size_t{0}, depth - 1, depth}) {
                    Node* const node = make<Node>();
                    std::deque<std::optional<Synchronized>> scopes;
                    for (std::size_t level = 0; level < depth; ++level) {
                        scopes.emplace_back(node);
                        if (level == settled_after) {
                            const Blocking blocking;
                        }
                    }
                    for (std::size_t level = 0; level < depth; ++level) {
                        if (level != last) {
                            scopes[level].reset();
                        }
                    }
                    const Rival rival{heap, node};
                    EXPECT_FALSE(rival.has_entered())
                        << flag << ' ' << depth << ' ' << last << ' ' << settled_after;
                    scopes.clear();
                }
            }
        }
    }
}

TEST_P(Biases, AThreadReentersThroughASecondAttachment) {
    Heap heap{flags(with_biases)};
    const Root node{make<Node>()};
    std::optional<Synchronized> outer{node};
    {
        const Heap other{flags(with_biases)};
        const Synchronized elsewhere{make<Node>()};
        const Attach back{heap};
        const Synchronized inner{node};
    }
    const Rival rival{heap, node};
    EXPECT_FALSE(rival.has_entered());
    outer.reset();
}

TEST_P(Biases, AWaitEndsTheBiasAndTakesTheLockBack) {
    Heap heap{flags(with_biases)};
    Node* const node = locked_once(make<Node>());
    std::optional<Synchronized> lock{node};
    EXPECT_EQ(lock->wait_for(std::chrono::microseconds{1}), std::cv_status::timeout);
    EXPECT_EQ(bias_of(node), 0U);
    const Rival rival{heap, node};
    EXPECT_FALSE(rival.has_entered());
    lock.reset();
}

TEST_P(Biases, AMapDoesNotTakeAKeyForAnIdentity) {
    const Heap heap{flags(with_biases)};
    Node* const node = locked_once(make<Node>());
    auto* const set = make<HashSet<Ref<Node>>>();
    set->insert(node);
    EXPECT_EQ(bias_of(node), 0U);
    static_cast<void>(identity_hash(node));
    EXPECT_TRUE(set->contains(locked_once(node)));
}

TEST_P(Biases, AScopeThatEndsOnAnotherThreadIsReported) {
    const auto end_elsewhere = [](const std::string& flag) {
        Heap heap{flags("-Xmx16m " + flag)};
        std::optional<Synchronized> lock{make<Node>()};
        attached_thread(heap, [&] {
            locked_once(make<Node>());
            lock.reset();
        }).join();
    };
    EXPECT_DEATH(end_elsewhere("-XX:+UseBiasedLocking"), "other than the one that made it");
    EXPECT_DEATH(end_elsewhere("-XX:-UseBiasedLocking"), "other than the one that made it");
}

/// Biases a new Node to this thread, and has another lock it. Says whether it was biased.
bool hand_a_node_over(Heap& heap) {
    Node* const node = locked_once(make<Node>());
    const bool was_biased = bias_of(node) != 0;
    const Rival rival{heap, node};
    return was_biased;
}

TEST_P(Biases, ATypeWhoseObjectsKeepChangingHandsIsGivenUp) {
    Heap heap{flags(std::string{with_biases} +
                    "-XX:BiasedLockingBulkRevokeThreshold=3 -XX:BiasedLockingDecayTime=99999999")};
    for (int count = 0; count < 3; ++count) {
        static_cast<void>(identity_hash(locked_once(make<Node>()))); // stays in the same hands
        EXPECT_TRUE(hand_a_node_over(heap));
    }
    EXPECT_FALSE(hand_a_node_over(heap));
    EXPECT_NE(bias_of(locked_once(make<long>())), 0U);
}

TEST_P(Biases, OldRevocationsAreForgotten) {
    Heap heap{flags(std::string{with_biases} +
                    "-XX:BiasedLockingBulkRevokeThreshold=2 -XX:BiasedLockingDecayTime=0")};
    for (int count = 0; count < 4; ++count) {
        EXPECT_TRUE(hand_a_node_over(heap));
    }
}

TEST_P(Biases, GivingATypeUpRetiresTheKeyButReleasesNoLock) {
    Heap heap{flags(std::string{with_biases} + "-XX:BiasedLockingBulkRevokeThreshold=1")};
    Node* const queued = locked_once(make<Node>());
    long* const kept = locked_once(make<long>());
    long* const held = make<long>();
    std::optional<Synchronized> lock{held};
    const std::uint64_t retired = bias_of(held);
    EXPECT_TRUE(hand_a_node_over(heap));

    EXPECT_TRUE(Rival(heap, queued).has_entered());
    EXPECT_EQ(header_of(queued) >> 32, 0U) << "a handshake would have left an identity";
    EXPECT_THAT(bias_of(locked_once(kept)), testing::Gt(retired));
    const Rival rival{heap, held};
    EXPECT_FALSE(rival.has_entered());
    lock.reset();
}

} // namespace
} // namespace tenure::test
