#include "concurrent/generations.hpp"

// Until its flip, a thread's scopes free and reuse memory in regions that the cycle will mark.

namespace tenure::test {
namespace {

TENURE_CONCURRENT_SUITE(ScopeBeforeTheFlip);

/// Three ways to the same object.
struct Handles {
    Node* holder;
    Root<Node> root;
    Weak<Node>* weak;
};

/// A scope makes an object during one cycle, which leaves the references to it stale. It calls
/// `touch` just before the next cycle's flip, and frees the object. A mark at that address would
/// land in whatever the memory holds by then, and hide that from the marker.
void expect_no_mark_after(const std::string& flags, void (*touch)(const Handles&)) {
    Heap heap{flags};
    HeldCycle first{heap, Starter::collect_young};
    first.run_to(Phase::young_marking_started);
    std::optional<HeldCycle> second;
    const Address freed = scoped([&] {
        Node* const holder = make<Node>();
        Node* const object = make<Node>();
        holder->next = object;
        const Handles handles{holder, object, make<Weak<Node>>(object)};
        first.finish();
        second.emplace(heap, Starter::collect_young);
        second->run_to(Phase::young_marking_announced);
        touch(handles);
        return address_of(object);
    });
    ASSERT_EQ(heap.stats().scope_escaped_bytes, 0U);

    second->run_to(Phase::young_marking_ended);
    EXPECT_FALSE(internals(heap).memory.marks.is_marked(detail::address_of(pointer_to(freed))));
    second->finish();
    heap.verify();
}

TEST_P(ScopeBeforeTheFlip, ALoadShadesNothing) {
    expect_no_mark_after(flags(quiet_heap),
                         [](const Handles& to) { opaque(to.holder->next.get()); });
}

TEST_P(ScopeBeforeTheFlip, AReadOfARootShadesNothing) {
    expect_no_mark_after(flags(quiet_heap), [](const Handles& to) { opaque(to.root.get()); });
}

TEST_P(ScopeBeforeTheFlip, AReadOfAWeakReferenceShadesNothing) {
    expect_no_mark_after(flags(quiet_heap),
                         [](const Handles& to) { EXPECT_NE(to.weak->get(), nullptr); });
}

} // namespace
} // namespace tenure::test
