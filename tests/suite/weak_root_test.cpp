#include "support/collector_test.hpp"
#include "support/objects.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(OutsideHandles);

TEST_P(OutsideHandles, AWeakRootFollowsItsObjectUntilThatDies) {
    Heap heap{flags()};
    Root node = make<Node>(7);
    const WeakRoot whole = node;
    const WeakRoot<const Ref<Node>> part = &node->next;
    WeakRoot<Node> copy;
    std::jthread{[&] { copy = whole; }}.join();
    churn(heap, Stacks::ignore);
    EXPECT_EQ(copy.get(), node);
    EXPECT_EQ(part.get(), &node->next);
    copy.reset();
    EXPECT_EQ(copy.get(), nullptr);
    EXPECT_EQ(whole.get(), node);

    node.reset();
    reclaim(heap);
    EXPECT_EQ(whole.get(), nullptr);
    EXPECT_EQ(part.get(), nullptr);
}

TEST_P(OutsideHandles, ASharedPtrKeepsItsObjectAliveAndInPlace) {
    Heap heap{flags()};
    std::shared_ptr<const long> value = to_shared(&make<Node>(7)->value);
    const WeakRoot<const long> weak = value.get();
    churn(heap, Stacks::ignore);
    EXPECT_EQ(weak.get(), value.get());
    std::jthread{[taken = std::move(value)] { EXPECT_EQ(*taken, 7); }}.join();
    reclaim(heap);
    EXPECT_EQ(weak.get(), nullptr);
    EXPECT_EQ(to_shared(Ref<Node>{}).use_count(), 0);
}

TEST_P(OutsideHandles, BothMayOutliveTheirHeap) {
    std::atomic<int> deaths = 0;
    std::shared_ptr<Mortal> shared;
    WeakRoot<Mortal> weak;
    {
        const Heap heap{flags()};
        shared = to_shared(Root{make<Mortal>(deaths)});
        weak = shared.get();
    }
    EXPECT_EQ(deaths, 1);
    EXPECT_EQ(WeakRoot{weak}.get(), nullptr);
    Heap next{flags()};
    churn(next);
    EXPECT_EQ(weak.get(), nullptr);
    shared.reset();
    EXPECT_EQ(deaths, 1);
}

} // namespace
} // namespace tenure::test
