#include "support/collector_test.hpp"
#include "support/objects.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(DeadHolders);

/// An old node whose successors, `length` of them, are young.
Root<Node> old_holder_of_young_list(Heap& heap, std::size_t length) {
    Root<Node> holder = make<Node>();
    heap.collect(Stacks::ignore);
    holder->next = make_list(length);
    return holder;
}

TEST_P(DeadHolders, OneCollectionFindsTheYoungChildrenOfADeadOldObject) {
    Heap heap{flags()};
    Root<Node> holder = old_holder_of_young_list(heap, 1000);
    const Root child = make<Weak<Node>>(holder->next.get());
    holder = nullptr;
    heap.collect(Stacks::ignore);
    EXPECT_EQ(child->get(), nullptr);
    EXPECT_LT(heap.stats().used_bytes, 100 * node_bytes);
}

TEST_P(DeadHolders, TheYoungChildrenOfALiveOneStay) {
    Heap heap{flags()};
    const Root<Node> holder = old_holder_of_young_list(heap, 1000);
    const Root child = make<Weak<Node>>(holder->next.get());
    heap.collect(Stacks::ignore);
    heap.verify();
    ASSERT_NE(child->get(), nullptr);
    EXPECT_TRUE(is_list(holder->next, 1000));
}

} // namespace
} // namespace tenure::test
