#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <map>
#include <random>

namespace tenure::test {
namespace {

TENURE_SUITE(WeakMaps);

using NodeMap = WeakMap<Ref<Node>, Ref<Node>>;

static_assert(std::ranges::forward_range<NodeMap> && std::ranges::forward_range<const NodeMap>);

TEST_P(WeakMaps, AnEntryLastsAsLongAsItsKeyEvenIfItsValuePointsToIt) {
    for (const bool young : {true, false}) {
        Heap heap{flags()};
        const Root map = make<NodeMap>();
        Root key = make<Node>();
        map->emplace(key, make<Node>(7, key));
        young ? heap.collect_young(Stacks::ignore) : heap.collect(Stacks::ignore);
        EXPECT_EQ(map->at(key)->value, 7);
        EXPECT_EQ(map->at(key)->next, key);

        const Root value = make<Weak<Node>>(map->at(key));
        key = nullptr;
        young ? heap.collect_young(Stacks::ignore) : heap.collect(Stacks::ignore);
        EXPECT_EQ(value->get(), nullptr);
        EXPECT_TRUE(map->begin() == map->end());
        EXPECT_TRUE(map->empty());
    }
}

TEST_P(WeakMaps, NeitherADeadMapNorAnErasedEntryKeepsItsValue) {
    Heap heap{flags()};
    const Root key = make<Node>();
    Root dying = make<NodeMap>();
    const Root erasing = make<NodeMap>();
    const Root first = make<Weak<Node>>(dying->emplace(key, make<Node>()).first->second);
    const Root second = make<Weak<Node>>(erasing->emplace(key, make<Node>()).first->second);
    heap.collect(Stacks::ignore);
    EXPECT_TRUE(first->get() != nullptr && second->get() != nullptr);
    dying = nullptr;
    EXPECT_EQ(erasing->erase(key), 1U);
    heap.collect(Stacks::ignore);
    EXPECT_TRUE(first->get() == nullptr && second->get() == nullptr);
}

// A collector that went over all entries for each link would take hours.
TEST_P(WeakMaps, AChainOfEntriesLivesAndDiesWithItsHead) {
    const std::size_t length = scaled(1'000'000);
    Heap heap{flags("-Xms512m -Xmx512m")};
    const Root map = make<NodeMap>();
    // Backwards, so that the order in which they were made is no help.
    Root head = make<Node>();
    for (std::size_t i = 0; i < length; ++i) {
        Node* const key = make<Node>();
        map->emplace(key, head);
        head = key;
    }
    heap.collect(Stacks::ignore);
    EXPECT_EQ(map->size(), length);
    head = nullptr;
    heap.collect(Stacks::ignore);
    EXPECT_EQ(map->size(), 0U);
}

TEST_P(WeakMaps, AMapThatOnlyAnEntryHoldsKeepsItsOwnEntries) {
    Heap heap{flags()};
    const Root key = make<Node>();
    const Root outer = make<WeakMap<Node, Ref<NodeMap>>>();
    NodeMap* const inner = make<NodeMap>();
    inner->emplace(key, make_list(10));
    outer->emplace(key, inner);
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(is_list(outer->at(key)->at(key), 10));
}

TEST_P(WeakMaps, AFinalizerFindsTheEntriesOfAMapThatOnlyItReaches) {
    Heap heap{flags()};
    const Root key = make<Node>();
    std::atomic<bool> whole{false};
    NodeMap* const map = make<NodeMap>();
    map->emplace(key, make_list(10));
    register_finalizer(map, [&](NodeMap* dead) { whole = is_list(dead->at(key), 10); });
    reclaim(heap);
    EXPECT_TRUE(whole);
}

TEST_P(WeakMaps, StringKeysCompareByContent) {
    Heap heap{flags()};
    const Root map = make<WeakMap<Ref<String>, int>>();
    Root name = make_string("Ada");
    (*map)[name] = 36;
    heap.collect(Stacks::ignore);
    EXPECT_EQ(map->at("Ada"), 36);
    name = nullptr;
    heap.collect(Stacks::ignore);
    EXPECT_FALSE(map->contains("Ada"));
}

TEST_P(WeakMaps, ItAgreesWithAStandardMapUnderRandomOperations) {
    Heap heap{flags("-Xmx8m -XX:GCStressInterval=101")};
    const Root map = make<WeakMap<Node, long>>();
    std::vector<Root<Node>> keys(300);
    std::map<std::size_t, long> expected;
    std::mt19937_64 random{test_seed()};
    for (long step = 0; step < static_cast<long>(scaled(5000)); ++step) {
        const std::size_t index = random() % keys.size();
        if (keys[index] == nullptr || random() % 4 == 0) {
            keys[index] = make<Node>(static_cast<long>(index));
            expected.erase(index);
        } else if (random() % 4 == 0) {
            ASSERT_EQ(map->erase(keys[index]), expected.erase(index));
        } else {
            ASSERT_EQ((*map)[keys[index]] += step, expected[index] += step);
        }
    }
    heap.collect(Stacks::ignore);
    std::map<std::size_t, long> found;
    for (const auto& [key, sum] : std::as_const(*map)) {
        found.emplace(key->value, sum);
    }
    EXPECT_EQ(found, expected);
    EXPECT_EQ(map->size(), expected.size());
    for (auto entry = map->begin(); entry != map->end();) {
        entry = map->erase(entry);
    }
    EXPECT_TRUE(map->empty());
}

TEST_P(WeakMaps, ANullOrMissingKeyGetsAClearError) {
    const Heap heap{flags()};
    NodeMap* const map = make<NodeMap>();
    EXPECT_THROW((*map)[nullptr], std::invalid_argument);
    EXPECT_THROW(map->at(make<Node>()), std::out_of_range);
    EXPECT_TRUE(map->empty());
}

} // namespace
} // namespace tenure::test
