// A scope's end does not look at a thread's inline lock entries, so they must hold none of its
// objects.
#include "scopes/scopes.hpp"
#include "support/lock_states.hpp"

#include <optional>

namespace tenure::test {
namespace {

TENURE_SUITE(ScopedMonitors);

TEST_P(ScopedMonitors, ALockThatOutlastsTheScopeKeepsItsObject) {
    for (const char* const flag : {"-XX:+UseBiasedLocking", "-XX:-UseBiasedLocking"}) {
        const Heap heap{flags(std::string{"-Xmx16m "} + flag)};
        const auto lock = std::make_unique<std::optional<Synchronized>>();
        locked_once(make<Node>()); // opens the inline path
        out_of_line([&] { scoped([&] { lock->emplace(make<Node>()); }); });
        EXPECT_GT(heap.stats().scope_escaped_bytes, 0U);
        EXPECT_EQ(detail::thread_block.locks.entries[0], 0U);
    }
}

TEST_P(ScopedMonitors, AnOlderObjectKeepsItsBiasAndItsLock) {
    Heap heap{flags("-Xmx16m -XX:+UseBiasedLocking")};
    Node* const node = make<Node>();
    std::optional<Synchronized> outer{node};
    scoped(Escapes::refuse, [&] { locked_once(node); });
    EXPECT_NE(bias_of(node), 0U);
    const Rival rival{heap, node};
    EXPECT_FALSE(rival.has_entered());
    outer.reset();
}

} // namespace
} // namespace tenure::test
