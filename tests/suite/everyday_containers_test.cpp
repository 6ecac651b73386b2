#include "support/collector_test.hpp"
#include "support/elements.hpp"

#include <tenure/format.hpp>

#include <iomanip>
#include <queue>
#include <sstream>
#include <stack>

// What programs do with standard containers and strings every day, done with the managed ones.

namespace tenure::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TENURE_SUITE(EverydayContainers);

static_assert(std::totally_ordered<Vector<std::string>> &&
              !std::totally_ordered<Vector<Ref<Node>>>);

TEST_P(EverydayContainers, ElementsAreErasedByValue) {
    const Heap heap{flags()};
    Node* const node = make<Node>();
    Vector<Ref<Node>> nodes{node, nullptr, node};
    EXPECT_EQ(erase(nodes, static_cast<const Node*>(node)), 2U);
    EXPECT_THAT(nodes, ElementsAre(nullptr));
    Deque<std::string> words{"a", "b", "a"};
    EXPECT_EQ(erase(words, "a"), 2U);
    EXPECT_EQ(words, Deque<std::string>{"b"});
    EXPECT_THAT([&] { words.at(1); },
                ThrowsMessage<std::out_of_range>(HasSubstr("a Deque of size 1")));
}

TEST_P(EverydayContainers, SequencesAreOrderedLikeWords) {
    const Heap heap{flags()};
    EXPECT_LT((Vector<int>{1, 2}), (Vector<int>{1, 2, 0}));
    EXPECT_GT((Vector<int>{2}), (Vector<int>{1, 2}));
    EXPECT_TRUE(std::is_eq(Deque<long>{1, 2} <=> Deque<long>{1, 2}));
}

TEST_P(EverydayContainers, ReferencesIntoADequeOutlastGrowthAtBothEnds) {
    Heap heap{flags()};
    Deque<long> deque{7};
    const long& first = deque.front();
    for (long i = 0; i < 5000; ++i) {
        deque.push_front(first);
        deque.push_back(first);
    }
    churn(heap);
    EXPECT_EQ(&first, &deque[5000]);
    EXPECT_EQ(std::ranges::count(deque, 7), 10'001);
    EXPECT_THROW(deque.resize(SIZE_MAX), OutOfMemory);
    EXPECT_THROW(deque.resize(4 * mb), OutOfMemory);
    EXPECT_EQ(deque.size(), 10'001U);
}

TEST_P(EverydayContainers, SequencesTakeElementsThatOnlyMove) {
    const Heap heap{flags()};
    Vector<std::unique_ptr<long>> vector(1);
    vector.insert(vector.begin(), std::make_unique<long>(1));
    Deque<std::unique_ptr<long>> deque(std::move_iterator{vector.begin()},
                                       std::move_iterator{vector.end()});
    deque.emplace(deque.begin() + 1, std::make_unique<long>(2));
    EXPECT_THAT(deque, ElementsAre(testing::Pointee(1), testing::Pointee(2), testing::IsNull()));
}

TEST_P(EverydayContainers, StableSortTakesAProjection) {
    const Heap heap{flags()};
    Node* const first = make<Node>(1);
    Node* const second = make<Node>(1);
    Node* const greatest = make<Node>(2);
    Deque<Ref<Node>> nodes{first, greatest, second};
    tenure::stable_sort(nodes, std::greater<>{}, &Node::value);
    EXPECT_THAT(nodes, ElementsAre(greatest, first, second));
}

using Step = std::pair<int, Ref<Node>>;

struct Worklists {
    std::queue<Ref<Node>, Deque<Ref<Node>>> queue;
    std::stack<Ref<Node>, Deque<Ref<Node>>> stack;
    std::priority_queue<Step, Vector<Step>, ByFirst<std::greater<>>> nearest;
};

TEST_P(EverydayContainers, TheStandardAdaptorsHoldReferences) {
    Heap heap{flags()};
    const Root lists{make<Worklists>()};
    using RootedStep = std::pair<int, Root<Node>>;
    std::priority_queue<RootedStep, std::vector<RootedStep>, ByFirst<>> furthest;
    for (int i = 0; i < 200; ++i) {
        lists->queue.push(make<Node>(i));
        lists->stack.emplace(make<Node>(i));
        lists->nearest.emplace(i * 7 % 100, make<Node>(i * 7 % 100));
        furthest.emplace(i * 7 % 100, make<Node>(i * 7 % 100));
    }
    churn(heap, Stacks::ignore);
    for (int i = 0; i < 200; ++i) {
        ASSERT_EQ(lists->queue.front()->value, i);
        ASSERT_EQ(lists->stack.top()->value, 199 - i);
        ASSERT_EQ(lists->nearest.top().second->value, i / 2);
        ASSERT_EQ(furthest.top().second->value, 99 - i / 2);
        lists->queue.pop();
        lists->stack.pop();
        lists->nearest.pop();
        furthest.pop();
    }
}

TEST_P(EverydayContainers, AnArrayIsMadeFromAList) {
    const Heap heap{flags()};
    Node* const node = make<Node>();
    EXPECT_THAT(*make_array<long>({1, 2, 3}), ElementsAre(1, 2, 3));
    EXPECT_THAT(*make_array<Ref<Node>>({node, nullptr}), ElementsAre(node, nullptr));
    EXPECT_THAT(*make_array<Ref<Node>>({node}), ElementsAre(node));
    EXPECT_THAT(*make_array<std::string>({"one"}), ElementsAre("one"));
    EXPECT_THAT(*make_array<double>({0.5}), ElementsAre(0.5));
    EXPECT_THAT(*make_array({3L}), ElementsAre(3));
    const Array<Ref<Node>>* const deduced = make_array({node, node});
    EXPECT_THAT(*deduced, ElementsAre(node, node));
    static_assert(std::is_same_v<decltype(make_array({Root{node}})), Array<Ref<Node>>*>);
}

#pragma GCC diagnostic push
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wbraced-scalar-init"
#endif

TEST_P(EverydayContainers, OneIntegerInBracesIsStillALength) {
    const Heap heap{flags()};
    EXPECT_THAT(*make_array<long>({3}), ElementsAre(0, 0, 0));
    EXPECT_EQ(make_array<double>({2})->size(), 2U);
    EXPECT_TRUE(make_array<Ref<Node>>({0})->empty() && make_array<long>({})->empty());
}

#pragma GCC diagnostic pop

TEST_P(EverydayContainers, AStringIsHashedAndStreamedAsItsText) {
    const Heap heap{flags()};
    const String& name = *make_string("Ada");
    EXPECT_EQ(std::hash<String>{}(name), std::hash<std::string_view>{}("Ada"));
    std::ostringstream out;
    out << std::setw(5) << name;
    EXPECT_EQ(out.str(), "  Ada");
#if defined(__cpp_lib_format)
    EXPECT_EQ(std::format("{:>5}", name), "  Ada");
#endif
}

TEST_P(EverydayContainers, StringsAreJoined) {
    const Heap heap{flags("-Xmx16m -XX:GCStressInterval=1")};
    const Vector<Ref<String>> words{make_string("to"), make_string(""), make_string("be")};
    EXPECT_EQ(*join(words, ", "), "to, , be");
    EXPECT_EQ(*join(std::vector<std::string>{"a", "b"}), "ab");
    EXPECT_EQ(*join(Vector<Ref<String>>{}, '-'), "");
    EXPECT_EQ(*concat(words[0], ' ', *words[2], " or ", std::string{"not "}, Root{words[0]}),
              "to be or not to");
    EXPECT_THAT([] { return concat("a", Ref<String>{}); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("cannot be null")));
}

} // namespace
} // namespace tenure::test
