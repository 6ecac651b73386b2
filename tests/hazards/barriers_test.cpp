#include "collections_from_outside.hpp"
#include "support/collector_test.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(Barriers);

constexpr const char* promoting = "-Xmx8m -XX:MaxTenuringThreshold=0 -XX:+VerifyAfterGC";

using Collect = void (Heap::*)(Stacks);

/// Collections come between its allocation and the first store to each of its fields.
template <std::size_t PaddingBytes>
struct Interrupted {
    Interrupted(Heap& heap, Collect collect)
        : early{make_list(1)}, null{((heap.*collect)(Stacks::scan), nullptr)},
          late{((heap.*collect)(Stacks::scan), make_list(2))} {}

    std::array<char, PaddingBytes> padding{};
    Ref<Node> early, null, late;
    using Fields =
        tenure::Fields<Interrupted, &Interrupted::early, &Interrupted::null, &Interrupted::late>;
};

/// The initialising stores must be found, and so must later stores over them, to a null above all.
template <class T>
void expect_stores_remembered(const std::string& flags, T* (*make_one)(Heap&, Collect&)) {
    for (Collect collect : {&Heap::collect_young, &Heap::collect}) {
        for (int delay = 0; delay < 3; ++delay) {
            Heap heap{flags};
            // An object alone in its region might be left young.
            const Root neighbours = make_list(100, 64);
            const Root object = make_one(heap, collect);
            for (int i = 0; i < delay; ++i) {
                heap.collect_young(Stacks::ignore);
            }
            object->null = make_list(3);
            heap.collect_young(Stacks::ignore);
            make_garbage(64 * kb);
            EXPECT_TRUE(is_list(object->early, 1) && is_list(object->late, 2) &&
                        is_list(object->null, 3));
            object->late = make_list(4);
            heap.collect_young(Stacks::ignore);
            make_garbage(64 * kb);
            EXPECT_TRUE(is_list(object->late, 4));
        }
    }
}

TEST_P(Barriers, ACollectionInTheConstructorOfASmallObject) {
    expect_stores_remembered(flags(promoting), make<Interrupted<8>, Heap&, Collect&>);
}

TEST_P(Barriers, ACollectionInTheConstructorOfAnObjectBornOld) {
    expect_stores_remembered(flags(promoting), make_pinned<Interrupted<8>, Heap&, Collect&>);
    expect_stores_remembered(flags(promoting), make<Interrupted<40 * kb>, Heap&, Collect&>);
}

struct Element {
    Ref<Node> list = make_list(1);
    Ref<Node> null;
    using Fields = tenure::Fields<Element, &Element::list, &Element::null>;
};

TEST_P(Barriers, CollectionsWhileAnArraysElementsAreConstructed) {
    for (const std::size_t length : {300, 3000}) {
        Heap heap{flags(promoting) + " -XX:GCStressInterval=" + std::to_string(length / 4)};
        const Root array = make_array<Element>(length);
        heap.collect_young(Stacks::ignore);
        for (Element& element : *array) {
            element.null = make_list(2);
        }
        heap.collect_young(Stacks::ignore);
        EXPECT_TRUE(std::ranges::all_of(*array, [](const Element& element) {
            return is_list(element.list, 1) && is_list(element.null, 2);
        }));
    }
}

TEST_P(Barriers, AStoreIsRememberedAgainAfterEachCollection) {
    Heap heap{flags("-Xmx8m")};
    const Root array = make_array<Ref<Node>>(10'000);
    heap.collect(Stacks::ignore);
    for (std::size_t round = 1; round < 20; ++round) {
        for (const std::size_t index : {0, 63, 64, 9999}) {
            (*array)[index] = make_list(round);
        }
        heap.collect_young(Stacks::ignore);
        heap.collect_young(Stacks::ignore);
        make_garbage(64 * kb);
        ASSERT_EQ(std::ranges::count_if(*array, [&](Node* head) { return is_list(head, round); }),
                  4);
    }
}

TEST_P(Barriers, AStopInTheMiddleOfALoadAStoreOrAnAllocationLosesNothing) {
    Heap heap{flags("-Xmx8m -XX:MaxTenuringThreshold=1")};
    const Root slots = make_array<Ref<Node>>(5000);
    std::ranges::generate(*slots, [] { return make<Node>(0, make<Node>(0)); });
    long round = 0;
    const auto replace_all = [&] {
        bool intact = true;
        for (Ref<Node>& slot : *slots) {
            intact = intact && slot->value == round && slot->next->value == round;
            slot = make<Node>(round + 1, make<Node>(round + 1));
        }
        ++round;
        return intact;
    };
    EXPECT_EQ(failures_during_collections(heap, 60, replace_all), 0U);
}

struct Leaf : Node {
    using Fields = Node::Fields::extend<Leaf>;
};

TEST_P(Barriers, NoUseOfARefIsAmbiguous) {
    const Heap heap{flags()};
    const Ref<Leaf> leaf = make<Leaf>();
    const Root<Leaf> root = leaf;
    Ref<Node>& ref = make<Node>()->next;
    ref = leaf;
    EXPECT_TRUE(ref == leaf && leaf == ref && ref == root && ref == leaf.get() && ref);
    EXPECT_TRUE(leaf.get() == ref && ref != nullptr && nullptr != ref);
    ref = {};
    EXPECT_TRUE(ref == nullptr && nullptr == ref && !ref && ref != leaf);
    ref = root;
    const Ref<const Node> constant = ref;
    const Ref<void> untyped = ref;
    EXPECT_TRUE(constant == ref && untyped == ref);
    ref = nullptr;
    const Node* const chosen = ref ? ref.get() : leaf;
    EXPECT_TRUE(chosen == leaf);
}

} // namespace
} // namespace tenure::test
