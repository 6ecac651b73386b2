#include "support/collector_test.hpp"
#include "support/elements.hpp"

#include <sstream>

// Vector, and what holds for it and HashMap alike. Random operations are in
// sequence_twins_test.cpp.

namespace tenure::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TENURE_SUITE(Containers);

static_assert(std::ranges::contiguous_range<const Vector<Ref<Node>>>);
static_assert(detail::moves<Vector<Ref<Node>>> && detail::moves<HashMap<int, Ref<Node>>>);

struct Branch {
    Vector<Branch> branches;
    Ref<Node> leaf{};
    using Fields = tenure::Fields<Branch, &Branch::branches, &Branch::leaf>;
};

TEST_P(Containers, AVectorHasTheStandardInterface) {
    const Heap heap{flags()};
    Vector<int>& vector = *make<Vector<int>>({3, 1, 2});
    std::ranges::sort(vector);
    const Vector<int>& constant = vector;
    EXPECT_THAT(constant, ElementsAre(1, 2, 3));
    EXPECT_EQ(constant.front() + constant.back() + constant.at(1) + *constant.rbegin(), 9);
    EXPECT_EQ(*vector.emplace(vector.begin(), 7), 7);
    EXPECT_EQ(*vector.erase(vector.begin() + 1), 2);
    EXPECT_EQ(erase_if(vector, [](int number) { return number > 2; }), 2U);
    vector.resize(3, 9);
    EXPECT_TRUE((vector == Vector<int>{2, 9, 9}));

    std::istringstream text{"4 5"};
    vector.assign(std::istream_iterator<int>{text}, std::istream_iterator<int>{});
    EXPECT_THAT(vector, ElementsAre(4, 5));
    vector.reserve(100);
    EXPECT_EQ(vector.capacity(), 100U);
    vector = {};
    EXPECT_EQ(vector.begin(), vector.end());
    EXPECT_THAT(*make<Vector<int>>(2, 6), ElementsAre(6, 6));
    EXPECT_EQ(make<Vector<LabelledNode>>()->emplace_back(4, make<Node>(5)).node->value, 5);
}

TEST_P(Containers, AtNamesTheIndexAndTheSize) {
    const Heap heap{flags()};
    const auto* const vector = make<Vector<int>>({1, 2, 3});
    EXPECT_THAT([&] { return vector->at(3); },
                ThrowsMessage<std::out_of_range>(
                    HasSubstr("index 3 is out of range for a Vector of size 3")));
}

TEST_P(Containers, AnArgumentMayBeAnElementOfTheVectorThatGrows) {
    const Heap heap{flags()};
    auto* const rows = make<Vector<Vector<int>>>({{1, 2}});
    for (int i = 0; i < 20; ++i) {
        rows->push_back((*rows)[0]);
        rows->insert(rows->begin(), rows->back());
        rows->resize(rows->size() + 1, rows->front());
    }
    EXPECT_EQ(std::ranges::count(*rows, Vector<int>{1, 2}), 61);
}

TEST_P(Containers, RunningOutOfMemoryLeavesThemUnchanged) {
    const Heap heap{flags()};
    auto* const vector = make<Vector<int>>({1, 2});
    EXPECT_THROW(vector->resize(64 * mb), OutOfMemory);
    EXPECT_THROW(vector->insert(vector->begin(), SIZE_MAX, 0), OutOfMemory);
    EXPECT_THAT(*vector, ElementsAre(1, 2));
    auto* const map = make<HashMap<int, int>>({{1, 2}});
    EXPECT_THROW(map->reserve(4 * mb), OutOfMemory);
    EXPECT_THROW(map->reserve(SIZE_MAX), OutOfMemory);
    EXPECT_EQ(map->at(1), 2);
}

struct Household {
    String name{"home"};
    Branch tree;
    HashMap<int, Vector<Ref<Node>>> groups;
    using Fields =
        tenure::Fields<Household, &Household::name, &Household::tree, &Household::groups>;
};

TEST_P(Containers, WorkAsMembersAndInsideEachOther) {
    Heap heap{flags("-Xmx16m -Xcheck:refs")};
    const Root home{make<Household>()};
    for (int i = 0; i < 100; ++i) {
        home->tree.branches.emplace_back().branches.emplace_back().leaf = make<Node>(i);
        home->groups[i % 25].push_back(make<Node>(i));
        if (i % 20 == 0) {
            churn(heap, Stacks::ignore);
        }
    }
    churn(heap, Stacks::ignore);
    for (int i = 0; i < 100; ++i) {
        EXPECT_EQ(home->tree.branches.at(i).branches.at(0).leaf->value, i);
        EXPECT_EQ(home->groups.at(i % 25).at(i / 25)->value, i);
    }
    EXPECT_EQ(home->name.view(), "home");
    heap.verify();
}

TEST_P(Containers, AVectorKeepsNothingAliveThatWasRemoved) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    const Root vector{make<Vector<Ref<Mortal>>>()};
    for (int i = 0; i < 10; ++i) {
        vector->push_back(make<Mortal>(deaths));
    }
    const auto dead = [&] {
        reclaim(heap);
        return deaths.load();
    };
    vector->pop_back();
    EXPECT_EQ(dead(), 1);
    vector->erase(vector->begin(), vector->begin() + 2);
    EXPECT_EQ(dead(), 3);
    vector->resize(4);
    EXPECT_EQ(dead(), 6);
    vector->clear();
    EXPECT_EQ(dead(), 10);
}

TEST_P(Containers, AMapKeepsNothingAliveThatWasRemoved) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    const Root map{make<HashMap<Ref<Mortal>, Ref<Mortal>>>()};
    for (int i = 0; i < 10; ++i) {
        map->emplace(make<Mortal>(deaths), make<Mortal>(deaths));
    }
    const auto dead = [&] {
        reclaim(heap);
        return deaths.load();
    };
    map->erase(map->begin());
    EXPECT_EQ(dead(), 2);
    map->erase(map->begin()->first);
    EXPECT_EQ(dead(), 4);
    map->insert_or_assign(map->begin()->first, nullptr);
    EXPECT_EQ(dead(), 5);
    map->clear();
    EXPECT_EQ(dead(), 20);
}

TEST_P(Containers, OldStorageRemembersYoungElements) {
    Heap heap{flags()};
    const Root vector{make<Vector<LabelledNode>>()};
    const Root map{make<HashMap<long, Ref<Node>>>()};
    vector->reserve(50);
    map->reserve(50);
    churn(heap, Stacks::ignore);
    for (long i = 0; i < 50; ++i) {
        vector->emplace_back(-i, make<Node>(i));
        map->try_emplace(i, make<Node>(i));
    }
    heap.verify();
    heap.collect_young(Stacks::ignore);
    make_garbage(mb);
    for (long i = 0; i < 50; ++i) {
        EXPECT_EQ(number_in(vector->at(i)), i);
        EXPECT_EQ(number_in(map->at(i)), i);
    }
}

} // namespace
} // namespace tenure::test
