// The checks of the library's rules are live in this build.
#include "barriers/slow_path.hpp"
#include "support/objects.hpp"
#include "threads/attachments.hpp"

#include <gtest/gtest.h>

namespace tenure::test {
namespace {

void use_malloc() { operator delete(opaque(operator new(100))); }

class Rules : public testing::Test {
protected:
    Rules() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

    Heap heap_{"-XX:+UseSerialGC -Xmx4m"};
    detail::Threads& threads_ = detail::Mutator::current()->threads();
};

TEST_F(Rules, APauseMayNotCallMalloc) {
    const detail::Suspension suspension;
    EXPECT_DEATH((threads_.stop_all(), use_malloc()), "nothing calls malloc");
}

TEST_F(Rules, ACheckpointMayNotCallMalloc) {
    const detail::Suspension suspension;
    EXPECT_DEATH(threads_.handshake([](detail::Mutator& /*mutator*/) { use_malloc(); }),
                 "nothing calls malloc");
}

TEST_F(Rules, SlowPathsDoNotNest) {
    const auto nest = [] {
        const detail::SlowPath path{"tested"};
        make<Node>();
    };
    EXPECT_DEATH(nest(), "do not nest");
}

TEST_F(Rules, ARunningThreadMayNotAskForAPause) {
    EXPECT_DEATH(threads_.stop_all(), "is not a running mutator");
}

} // namespace
} // namespace tenure::test
