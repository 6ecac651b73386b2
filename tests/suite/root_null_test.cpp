#include "support/collector_test.hpp"
#include "support/objects.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(RootsTestedForNull);

void expect_every_test_to_say(const Root<Node>& root, bool is_set) {
    EXPECT_EQ(root != nullptr, is_set);
    EXPECT_EQ(nullptr != root, is_set);
    EXPECT_EQ(root == nullptr, !is_set);
    EXPECT_EQ(nullptr == root, !is_set);
    EXPECT_EQ(!root, !is_set);
    EXPECT_EQ(root ? 1 : 0, is_set ? 1 : 0);
}

TEST_P(RootsTestedForNull, NeedNoAttachedThreadAndNoHeap) {
    Root<Node> set;
    const Root<Node> unset;
    {
        Heap heap{flags()};
        set = make<Node>();
        const std::jthread unattached{[&] {
            expect_every_test_to_say(set, true);
            expect_every_test_to_say(unset, false);
        }};
        heap.collect(Stacks::ignore);
        const Blocking blocking;
        expect_every_test_to_say(set, true);
    }
    expect_every_test_to_say(set, false);
}

} // namespace
} // namespace tenure::test
