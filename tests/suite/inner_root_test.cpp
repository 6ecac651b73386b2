#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <functional>

namespace tenure::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

TENURE_SUITE(InnerRoots);

using RootBallast = std::array<char, 1000>;

struct RootedChain {
    Root<RootedChain> next;
    RootBallast ballast{};
    using Fields = tenure::Fields<RootedChain>;
};
struct RootedTree {
    std::vector<Root<RootedTree>> children;
    RootBallast ballast{};
    using Fields = tenure::Fields<RootedTree>;
};
struct RootedButton {
    std::function<void()> on_click;
    RootBallast ballast{};
    using Fields = tenure::Fields<RootedButton>;
};
struct WeaklyRooted {
    WeakRoot<Node> node;
    using Fields = tenure::Fields<WeaklyRooted>;
};

/// Takes 5 MB. Not inlined, so that it leaves no pointer behind.
template <class Link>
__attribute__((noinline)) void make_dead_chain(void (*link)(Link&, Link*)) {
    Link* top = nullptr;
    for (int level = 0; level < 5000; ++level) {
        Link* const above = make<Link>();
        link(*above, top);
        top = above;
    }
}

template <class Link>
void expect_blame(const std::string& flags, const char* type, void (*link)(Link&, Link*)) {
    const Heap heap{flags};
    make_dead_chain(link);
    scrub_stack();
    EXPECT_THAT([] { make_array<char>(4 * mb); },
                ThrowsMessage<OutOfMemory>(AllOf(HasSubstr("Root inside a managed object"),
                                                 HasSubstr(type), HasSubstr("tenure::Ref"))));
}

TEST_P(InnerRoots, AreNamedAsTheCauseOfOutOfMemory) {
    expect_blame<RootedChain>(flags("-Xmx8m"), "RootedChain",
                              [](RootedChain& above, RootedChain* top) { above.next = top; });
    expect_blame<RootedTree>(flags("-Xmx8m"), "RootedTree", [](RootedTree& above, RootedTree* top) {
        above.children.emplace_back(top);
    });
    expect_blame<RootedButton>(flags("-Xmx8m"), "RootedButton",
                               [](RootedButton& button, RootedButton* /*top*/) {
                                   button.on_click = [self = Root{&button}] { ++self->ballast[0]; };
                               });
}

TEST_P(InnerRoots, AreNotBlamedForWhatTheProgramStillHolds) {
    const Heap heap{flags("-Xmx8m")};
    Root<RootedChain> top;
    const auto fill = [&] {
        for (;;) {
            top = make<RootedChain>(top);
        }
    };
    EXPECT_THAT(fill, ThrowsMessage<OutOfMemory>(Not(HasSubstr("Root"))));
}

TEST_P(InnerRoots, GetOneWarningForEachTypeFromCheckRefs) {
    testing::internal::CaptureStderr();
    {
        Heap heap{flags("-Xmx16m -Xcheck:refs")};
        const Root tree = make<RootedTree>();
        tree->children.emplace_back(make<RootedTree>());
        const Root weak = make<WeaklyRooted>(make<Node>());
        const Root button = make<RootedButton>();
        button->on_click = [number = std::string(40, 'x')] {};
        heap.collect();
        heap.collect();
        EXPECT_TRUE(tree->children[0]->children.empty());
        make<RootedChain>(make<RootedChain>());
    }
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                testing::MatchesRegex("[^\n]*Root inside [^\n]*RootedTree[^\n]*\n"
                                      "[^\n]*Root inside [^\n]*RootedChain[^\n]*\n"));
}

} // namespace
} // namespace tenure::test
