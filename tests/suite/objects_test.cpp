#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <numeric>
#include <ranges>
#include <set>

namespace {

struct Foreign {
    tenure::Ref<tenure::test::Node> first, second;
};

struct Cursor {
    char text[8] = "cursor";
    char* at = text + 3;
};

} // namespace

template <>
struct tenure::FieldsOf<Foreign> : tenure::Fields<Foreign, &Foreign::first, &Foreign::second> {};

template <>
inline constexpr bool tenure::immovable<Cursor> = true;

namespace tenure::test {
namespace {

TENURE_SUITE(Objects);

struct Link {
    int weight = 7;
    Ref<Node> node;
    using Fields = tenure::Fields<Link, &Link::node>;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-virtual-dtor"
struct Base {
    [[nodiscard]] virtual long total() const { return own->value; }
    Ref<Node> own;
    using Fields = tenure::Fields<Base, &Base::own>;
};

struct Derived : Base {
    [[nodiscard]] long total() const override {
        return Base::total() + plain[1]->value + standard[1]->value + links[1].node->value +
               foreign.second->value;
    }
    Ref<Node> plain[2];
    std::array<Ref<Node>, 2> standard;
    Link links[2];
    Foreign foreign;
    using Fields = Base::Fields::extend<Derived, &Derived::plain, &Derived::standard,
                                        &Derived::links, &Derived::foreign>;
};
#pragma GCC diagnostic pop

/// How many of 200 objects, each alone among garbage, are somewhere else after collections.
template <class Make>
std::size_t count_moved(Heap& heap, Make make_one) {
    std::vector<std::pair<Root<void>, Address>> objects;
    for (int i = 0; i < 200; ++i) {
        make_garbage(2 * kb);
        void* const object = make_one();
        objects.emplace_back(object, address_of(object));
    }
    churn(heap, Stacks::ignore);
    return static_cast<std::size_t>(std::ranges::count_if(
        objects, [](const auto& entry) { return address_of(entry.first) != entry.second; }));
}

TEST_P(Objects, MakeForwardsArgumentsAndInitialisesAggregates) {
    const Heap heap{flags()};
    struct Taker {
        explicit Taker(std::unique_ptr<int> owned) : value{*owned} {}
        int value;
    };
    EXPECT_EQ(make<Taker>(std::make_unique<int>(5))->value, 5);
    EXPECT_EQ(*make<const double>(2.5), 2.5);
    EXPECT_EQ(make<Node>(1, make<Node>(2))->next->value, 2);
    EXPECT_EQ(make<Node>()->next, nullptr);
    EXPECT_NE(make<std::monostate>(), make<std::monostate>());
}

TEST_P(Objects, EveryKindOfFieldIsTracedThroughABasePointer) {
    Heap heap{flags()};
    auto* const derived = make<Derived>();
    derived->own = make<Node>(1);
    derived->plain[1] = make<Node>(20);
    derived->standard[1] = make<Node>(300);
    derived->links[1].node = make<Node>(4000);
    derived->foreign.second = make<Node>(50000);
    const Root<Base> base = derived;
    churn(heap, Stacks::ignore);
    EXPECT_EQ(base->total(), 54321);
}

TEST_P(Objects, PlainAndPolymorphicTypesMove) {
    Heap heap{flags()};
    EXPECT_GT(count_moved(heap, [] { return make<Node>(); }), 0U);
    EXPECT_GT(count_moved(heap, [] { return make<Derived>(); }), 0U);
    EXPECT_GT(count_moved(heap, [] { return make_array<int>(5); }), 0U);
}

TEST_P(Objects, PinnedImmovableAndDestructibleOnesDoNot) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    EXPECT_EQ(count_moved(heap, [] { return make_pinned<Node>(); }), 0U);
    EXPECT_EQ(count_moved(heap, [] { return make<Cursor>(); }), 0U);
    EXPECT_EQ(count_moved(heap, [&] { return make<Mortal>(deaths); }), 0U);
}

template <std::size_t Alignment, std::size_t Bytes>
struct alignas(Alignment) Aligned {
    std::array<char, Bytes> bytes;
};

template <class T>
void expect_aligned(Heap& heap) {
    const Root object = make<T>();
    const Root array = make_array<T>(3);
    churn(heap, Stacks::ignore);
    const auto addresses = reinterpret_cast<std::uintptr_t>(object.get()) |
                           reinterpret_cast<std::uintptr_t>(array->data());
    EXPECT_EQ(addresses % alignof(T), 0U) << sizeof(T) << " bytes";
}

TEST_P(Objects, AlignasIsHonouredAtAnySize) {
    Heap heap{flags()};
    expect_aligned<Aligned<16, 1>>(heap);
    expect_aligned<Aligned<32, 5000>>(heap);
    expect_aligned<Aligned<64, 100 * kb>>(heap);
}

TEST_P(Objects, ArraysAreValueInitialisedInReusedMemory) {
    Heap heap{flags("-Xmx8m")};
    for (const std::size_t length : {0, 1, 3, 1021, 1022, 1023, 4093, 4095, 8190, 8191, 50'000}) {
        std::ranges::fill(*make_array<long>(length), -1);
        churn(heap, Stacks::ignore);
        const auto all = [&](auto* array, auto is_new) {
            return array->size() == length && std::ranges::all_of(*array, is_new);
        };
        EXPECT_TRUE(all(make_array<long>(length), [](long value) { return value == 0; }));
        EXPECT_TRUE(all(make_array<char>(length), [](char value) { return value == 0; }));
        EXPECT_TRUE(all(make_array<Ref<Node>>(length), [](const Node* node) { return !node; }));
        EXPECT_TRUE(all(make_array<Link>(length),
                        [](const Link& link) { return link.weight == 7 && !link.node; }));
    }
}

struct Greeter {
    [[nodiscard]] virtual int greeting() const { return 7; }
    using Fields = tenure::Fields<Greeter>;

protected:
    ~Greeter() = default;
};

struct FinalGreeter final : Greeter {
    using Fields = Greeter::Fields::extend<FinalGreeter>;
};

struct Greeted {
    FinalGreeter greeter;
    Ref<Node> node;
    using Fields = tenure::Fields<Greeted, &Greeted::node>;
};

TEST_P(Objects, ThePolymorphicMembersOfAnArraysElementsWork) {
    const Heap heap{flags()};
    EXPECT_EQ(opaque<Greeter>(&make_array<Greeted>(3)->at(2).greeter)->greeting(), 7);
}

TEST_P(Objects, AnArrayIsAContiguousRange) {
    static_assert(std::ranges::contiguous_range<Array<int>>);
    const Heap heap{flags()};
    Array<int>& array = *make_array<int>(4);
    std::iota(array.begin(), array.end(), 10);
    EXPECT_EQ(std::span{array}.back(), 13);
    EXPECT_EQ(&array.at(3), array.data() + 3);
    EXPECT_THROW(array.at(4), std::out_of_range);
    EXPECT_TRUE(make_array<int>(0)->empty());
}

TEST_P(Objects, PointersOnTheStackStayValid) {
    Heap heap{flags()};
    const Node* const list = make_list(100, kb);
    const long& member = make<Node>(42)->value;
    Array<char>* const letters = make_array<char>(26);
    std::iota(letters->begin(), letters->end(), 'a');
    const std::string_view middle{letters->data() + 10, 3};
    churn(heap);
    EXPECT_TRUE(is_list(list, 100));
    EXPECT_EQ(member, 42);
    EXPECT_EQ(middle, "klm");
}

TEST_P(Objects, APinAloneKeepsAnObjectAliveAndInPlace) {
    Heap heap{flags()};
    const Address address = out_of_line([] { return address_of(make_list(10, kb)); });
    const Pin pin{pointer_to(address)};
    scrub_stack();
    churn(heap);
    EXPECT_TRUE(is_list(static_cast<Node*>(pointer_to(address)), 10));
}

TEST_P(Objects, IdentityHashesAreStableAndSpread) {
    Heap heap{flags()};
    std::vector<Root<Node>> nodes;
    std::set<std::size_t> buckets;
    for (int i = 0; i < 1000; ++i) {
        make_garbage(kb);
        Node* const node = i % 10 == 0 ? make_pinned<Node>() : make<Node>();
        node->value = static_cast<long>(identity_hash(node));
        buckets.insert(identity_hash(node) % 1024);
        nodes.emplace_back(node);
    }
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(std::ranges::all_of(nodes, [](const Node* node) {
        return node->value == static_cast<long>(identity_hash(node));
    }));
    EXPECT_GT(buckets.size(), 500U);
    EXPECT_EQ(identity_hash(nullptr), 0U);
}

TEST_P(Objects, ALongListAndAWideArrayAreTraced) {
    const std::size_t count = std::min<std::size_t>(scaled(100'000), 200'000);
    Heap heap{flags("-Xmx32m")};
    const Root list = make_list(count);
    const Root array = make_array<Ref<Node>>(count);
    for (Ref<Node>& element : *array) {
        element = make<Node>(1);
    }
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(is_list(list, count));
    EXPECT_TRUE(std::ranges::all_of(*array, [](const Node* node) { return is_list(node, 1); }));
}

} // namespace
} // namespace tenure::test
