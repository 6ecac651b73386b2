#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <map>
#include <random>

namespace tenure::test {
namespace {

using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

TENURE_SUITE(HashMaps);

using WordCounts = HashMap<Ref<String>, int>;

static_assert(std::ranges::forward_range<WordCounts>);
static_assert(std::ranges::forward_range<const WordCounts>);

constexpr long distinct_keys = 200;

/// Sends all keys down two long paths.
struct ParityHash {
    std::size_t operator()(long key) const { return key % 2; }
};

/// `key_for` turns a number below `distinct_keys` into a key. The values hold that number too.
template <class Map, class KeyFor>
void compare_with_std_map(Heap& heap, KeyFor key_for) {
    std::mt19937_64 random{test_seed()};
    const Root map{make<Map>()};
    std::map<long, long> model;
    for (long step = 0; step < static_cast<long>(scaled(3000)); ++step) {
        const long key = static_cast<long>(random() % distinct_keys);
        Node* const value = make<Node>(step, make<Node>(key));
        switch (random() % 5) {
        case 0:
            ASSERT_EQ(map->try_emplace(key_for(key), value).second,
                      model.try_emplace(key, step).second);
            break;
        case 1:
            ASSERT_EQ(map->insert_or_assign(key_for(key), value).second,
                      model.insert_or_assign(key, step).second);
            break;
        case 2:
            (*map)[key_for(key)] = value;
            model[key] = step;
            break;
        case 3:
            ASSERT_EQ(map->contains(key_for(key)), model.contains(key));
            break;
        default:
            ASSERT_EQ(map->erase(key_for(key)), model.erase(key));
        }
        ASSERT_EQ(map->size(), model.size());
        if (step % 250 == 249) {
            heap.collect_young(Stacks::ignore);
            std::map<long, long> seen;
            for (const auto& [stored_key, node] : *map) {
                ASSERT_EQ(map->at(stored_key), node);
                ASSERT_TRUE(seen.emplace(node->next->value, node->value).second);
            }
            ASSERT_EQ(seen, model) << "at step " << step;
        }
    }
    heap.verify();
}

constexpr const char* map_stress = "-Xmx16m -XX:GCStressInterval=101";

TEST_P(HashMaps, WithNumberKeysMatchStdMap) {
    Heap heap{flags(map_stress)};
    compare_with_std_map<HashMap<long, Ref<Node>>>(heap, [](long key) { return key << 32; });
}

TEST_P(HashMaps, WithCollidingKeysMatchStdMap) {
    Heap heap{flags(map_stress)};
    compare_with_std_map<HashMap<long, Ref<Node>, ParityHash>>(heap, [](long key) { return key; });
}

TEST_P(HashMaps, WithIdentityKeysMatchStdMap) {
    Heap heap{flags(map_stress)};
    std::vector<Root<Node>> keys;
    while (keys.size() < distinct_keys) {
        keys.emplace_back(make<Node>());
    }
    compare_with_std_map<HashMap<Ref<Node>, Ref<Node>>>(heap, [&](long key) { return keys[key]; });
}

TEST_P(HashMaps, WithStringKeysMatchStdMap) {
    Heap heap{flags(map_stress)};
    compare_with_std_map<HashMap<Ref<String>, Ref<Node>>>(
        heap, [](long key) { return make_string(std::to_string(key)); });
}

TEST_P(HashMaps, HaveTheStandardInterface) {
    const Heap heap{flags()};
    auto& map = *make<HashMap<int, int>>({{1, 10}, {2, 20}, {1, 30}});
    const auto& constant = map;
    EXPECT_THAT(constant, UnorderedElementsAre(Pair(1, 10), Pair(2, 20)));
    EXPECT_EQ(constant.find(2)->second, 20);
    EXPECT_TRUE(map.find(3) == constant.end());
    EXPECT_EQ(constant.count(1), 1U);
    EXPECT_FALSE(map.emplace(1, 0).second);
    EXPECT_TRUE(map.insert({3, 30}).second);
    for (auto& [key, value] : map) {
        value += key;
    }
    const auto* const copy = make<HashMap<int, int>>(map);
    EXPECT_TRUE(*copy == map);
    EXPECT_EQ(erase_if(map, [](const auto& entry) { return entry.first != 2; }), 2U);
    EXPECT_THAT(map, UnorderedElementsAre(Pair(2, 22)));
    EXPECT_FALSE(*copy == map);
    map = {};
    EXPECT_TRUE(map.begin() == map.end());
    EXPECT_EQ(map.erase(2), 0U);
}

TEST_P(HashMaps, TakeAStringKeyInAnyForm) {
    const Heap heap{flags()};
    String* const word = make_string("word");
    WordCounts& counts = *make<WordCounts>({{word, 1}});
    ++counts["word"];
    ++counts[std::string{"word"}];
    ++counts[std::string_view{"words", 4}];
    ++counts[*word];
    ++counts[Root<const String>{make_string("word")}];
    ++counts[Ref{make_string("word")}];
    EXPECT_THAT(counts, UnorderedElementsAre(Pair(word, 7)));

    ++counts[""];
    EXPECT_EQ(counts.find("")->first->size(), 0U);
    EXPECT_THROW(counts[Ref<String>{}], std::invalid_argument);
}

TEST_P(HashMaps, AtNamesTheMissingKey) {
    const Heap heap{flags()};
    EXPECT_THAT([] { make<WordCounts>()->at("pear"); },
                ThrowsMessage<std::out_of_range>(HasSubstr("has no key \"pear\"")));
    const auto* const numbers = make<HashMap<int, int>>({{5, 0}});
    EXPECT_THAT([&] { return numbers->at(-5); },
                ThrowsMessage<std::out_of_range>(HasSubstr("has no key -5")));
}

TEST_P(HashMaps, AnArgumentMayBeAnEntryOfTheMapThatGrows) {
    const Heap heap{flags()};
    auto* const rows = make<HashMap<int, Vector<int>>>({{0, {1, 2}}});
    for (int key = 1; key < 100; ++key) {
        rows->try_emplace(key, rows->at(key - 1));
    }
    EXPECT_THAT(rows->at(99), testing::ElementsAre(1, 2));
}

TEST_P(HashMaps, KeysThatComeAndGoDoNotGrowTheStorage) {
    Heap heap{flags()};
    const Root map{make<HashMap<long, long>>()};
    for (long key = 0; key < 200'000; ++key) {
        map->emplace(key, key);
        map->erase(key - 100);
    }
    heap.collect(Stacks::ignore);
    EXPECT_EQ(map->size(), 100U);
    EXPECT_LT(heap.stats().used_bytes, 256 * kb);
}

TEST_P(HashMaps, EachHasItsOwnOrder) {
    const Heap heap{flags()};
    HashMap<int, int> map;
    for (int key = 0; key < 100; ++key) {
        map[key] = key;
    }
    EXPECT_FALSE(std::ranges::equal(map, HashMap<int, int>{map}));
}

} // namespace
} // namespace tenure::test
