#include "support/collector_test.hpp"
#include "support/elements.hpp"

#include <set>

// The members of Map, Set and HashSet, and the forms in which all maps and sets take keys.

namespace tenure::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

TENURE_SUITE(KeyedMembers);

using Squares = Map<long, long>;

Squares squares_below(long limit) {
    Squares squares;
    for (long number = 0; number < limit; ++number) {
        squares.emplace_hint(squares.end(), number, number * number);
    }
    return squares;
}

TEST_P(KeyedMembers, AMapHasTheStandardInterface) {
    const Heap heap{flags()};
    Squares& map = *make<Squares>({{3, 9}, {1, 1}, {3, 0}});
    const Squares& constant = map;
    EXPECT_TRUE(map.insert({2, 4}).second);
    EXPECT_FALSE(map.insert_or_assign(1, -1).second);
    EXPECT_EQ(map.try_emplace(map.begin(), 5, 25)->second, 25);
    map.emplace(std::piecewise_construct, std::tuple{4}, std::tuple{});
    EXPECT_THAT(constant,
                ElementsAre(Pair(1, -1), Pair(2, 4), Pair(3, 9), Pair(4, 0), Pair(5, 25)));
    EXPECT_EQ(constant.rbegin()->first, 5);
    EXPECT_EQ(constant.equal_range(2), std::pair(constant.find(2), constant.find(3)));
    EXPECT_EQ(constant.equal_range(0), std::pair(constant.begin(), constant.begin()));
    EXPECT_TRUE(map.value_comp()({1, 9}, {2, 0}));

    map = squares_below(1000);
    EXPECT_EQ(map.erase(map.find(2), map.find(998))->first, 998);
    EXPECT_EQ(erase_if(map, [](const auto& entry) { return entry.first > 1; }), 2U);
    EXPECT_TRUE(map == squares_below(2));
    EXPECT_TRUE(map < squares_below(3) && map > squares_below(1) && (map < Squares{{0, 1}}));
    map.erase(map.begin(), map.end());
    EXPECT_TRUE(map.empty() && map.begin() == map.end() && map == Squares{});
}

TEST_P(KeyedMembers, TheEndOfAMapOutlastsAnyChangeAndItsIteratorsOutlastAMove) {
    const Heap heap{flags()};
    Squares map = squares_below(5000);
    const auto end = map.end();
    for (auto entry = map.begin(); entry != end;) {
        entry = entry->first % 1000 == 0 ? std::next(entry) : map.erase(entry);
    }
    const auto first = map.begin();
    const Squares moved = std::move(map);
    EXPECT_EQ(std::prev(end)->first, 4000);
    EXPECT_EQ(std::distance(first, end), 5);
    EXPECT_TRUE(first == moved.begin());
}

TEST_P(KeyedMembers, AnIteratorThatAnErasureHasInvalidatedEndsTheProgram) {
    const auto erase_as_in_std_map = [] {
        const Heap heap{flags()};
        Squares map = squares_below(10);
        for (auto entry = map.begin(); entry != map.end();) {
            map.erase(entry++);
        }
    };
    EXPECT_DEATH(erase_as_in_std_map(), HasSubstr("it = map.erase(it)"));
}

/// Takes a character for all the texts that start with it.
struct ByInitial {
    using is_transparent = void;

    bool operator()(const std::string& a, const std::string& b) const { return a < b; }
    bool operator()(const std::string& a, char b) const { return a[0] < b; }
    bool operator()(char a, const std::string& b) const { return a < b[0]; }
};

TEST_P(KeyedMembers, ACompareMayBeTransparent) {
    const Heap heap{flags()};
    Set<std::string, ByInitial> words{"bee", "ant", "bat", "cat"};
    EXPECT_EQ(words.count('b'), 2U);
    EXPECT_EQ(words.erase('b'), 2U);
    EXPECT_THAT(words, ElementsAre("ant", "cat"));
}

/// It has state, which is a reference.
struct NearestFirst {
    bool operator()(long a, long b) const {
        return std::abs(a - centre->value) < std::abs(b - centre->value);
    }

    Ref<Node> centre;
};

TEST_P(KeyedMembers, ACompareMayHoldReferences) {
    Heap heap{flags()};
    const Root set{make<Set<long, NearestFirst>>(NearestFirst{make<Node>(10)})};
    churn(heap, Stacks::ignore);
    const long numbers[] = {1, 12, 9, 11};
    std::ranges::copy(numbers, std::inserter(*set, set->end()));
    EXPECT_THAT(*set, ElementsAre(9, 12, 1));
}

TEST_P(KeyedMembers, TextsAreInTheOrderOfTheirBytesWhateverTheyShare) {
    const Heap heap{flags()};
    std::set<std::string> expected;
    Set<std::string> texts;
    // Longer than any prefix that a node keeps, and with the bytes that could pass for padding.
    for (const std::size_t shared : {80, 3, 30, 0, 55}) {
        for (unsigned bits = 1; bits < 300; ++bits) {
            std::string text(shared, 'x');
            for (unsigned rest = bits * 37 % 1024; rest > 1; rest /= 2) {
                text += rest % 2 == 0 ? '\0' : '\xFF';
            }
            ASSERT_EQ(texts.insert(text).second, expected.insert(text).second);
        }
    }
    EXPECT_TRUE(std::ranges::equal(texts, expected));
    for (const std::string& text : expected) {
        ASSERT_EQ(texts.contains(text + '\0'), expected.contains(text + '\0'));
        ASSERT_EQ(texts.erase(text), 1U);
    }
}

TEST_P(KeyedMembers, StringKeysStandForTheirText) {
    const Heap heap{flags()};
    Set<Ref<String>> names;
    names.insert("Grace");
    names.emplace(std::string{"Ada"});
    EXPECT_FALSE(names.insert(make_string("Ada")).second);
    EXPECT_EQ(**names.lower_bound("B"), "Grace");
    EXPECT_TRUE((names == Set<Ref<String>>{make_string("Ada"), make_string("Grace")}));
    EXPECT_TRUE(names < Set<Ref<String>>{make_string("Alan")});
    EXPECT_THROW(names.insert(Ref<String>{}), std::invalid_argument);
}

TEST_P(KeyedMembers, AHashSetFindsItsTextsAtEverySizeAndSoDoesACopy) {
    const Heap heap{flags()};
    const auto text = [](int number) { return "the same start " + text_for(number) + " same end"; };
    HashSet<std::string> set;
    for (int size = 1; size < 40; ++size) {
        set.insert(text(size));
        const HashSet<std::string> copy = set;
        for (int number = 1; number < 40; ++number) {
            ASSERT_EQ(set.count(text(number)) + copy.count(text(number)), number <= size ? 2U : 0U);
        }
    }
}

/// Text that cannot become a std::string.
struct OnlyView {
    operator std::string_view() const { return "pear"; }
};

TEST_P(KeyedMembers, AStdStringKeyIsSoughtWithoutACopyAndMovedIn) {
    const Heap heap{flags()};
    static_assert(!std::is_convertible_v<OnlyView, std::string>);
    Map<std::string, std::string> map{{"pear", "green"}};
    HashSet<std::string> set{"pear"};
    EXPECT_EQ(map.at(OnlyView{}), "green");
    EXPECT_EQ(map[*make_string("pear")], "green");
    EXPECT_EQ(set.erase(OnlyView{}), 1U);
    EXPECT_THAT([&] { map.at("plum"); },
                ThrowsMessage<std::out_of_range>(HasSubstr("has no key \"plum\"")));

    std::string key(100, 'k');
    const char* const bytes = key.data();
    EXPECT_EQ(set.insert(std::move(key)).first->data(), bytes);
}

TEST_P(KeyedMembers, ARefKeyIsSoughtByAConstPointer) {
    const Heap heap{flags()};
    Node* const node = make<Node>();
    const Node* const constant = node;
    HashSet<Ref<Node>> set{node, nullptr};
    HashMap<Ref<Node>, int> map{{node, 1}};
    auto& weak = *make<WeakMap<Node, int>>();
    weak[node] = 2;
    EXPECT_EQ(map.at(constant) + weak.at(constant), 3);
    EXPECT_TRUE(set.contains(Root{constant}) && !set.contains(make<const Node>()));
    EXPECT_EQ(set.erase(constant), 1U);
    EXPECT_THAT(set, UnorderedElementsAre(nullptr));
    EXPECT_TRUE(set == HashSet<Ref<Node>>{nullptr});
}

TEST_P(KeyedMembers, AMapThatRunsOutOfMemoryKeepsItsEntries) {
    const Heap heap{flags("-Xmx8m")};
    const Root map{make<Squares>()};
    long added = 0;
    const auto fill = [&] {
        for (;; ++added) {
            map->emplace(added, added);
        }
    };
    EXPECT_THROW(fill(), OutOfMemory);
    EXPECT_EQ(std::ssize(*map), added);
    EXPECT_TRUE(
        std::ranges::all_of(*map, [next = 0](auto& e) mutable { return e.first == next++; }));
}

} // namespace
} // namespace tenure::test
