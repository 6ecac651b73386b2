// A closure's unused bytes may hold a stale pointer, as the empty payload of a std::optional does.
// A call that writes an equal pointer there changes no word, but has captured a new object.
#include "scopes.hpp"
#include "support/held_cycle.hpp"

#include <latch>

namespace tenure::test {
namespace {

TENURE_SUITE(StaleCapture);
TENURE_SUITE_FOR(StaleCaptureInAFlip, only({Collector::c4}));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(StaleCaptureInAFlip);

struct Keeper {
    using Source = std::function<void*()>;

    /// Keeps what the source gives, if there is one, and returns what it keeps.
    Function<void*(const Source&)> function =
        [kept = static_cast<void*>(nullptr)](const Source& source) mutable {
            return source ? kept = source() : kept;
        };
};

void keep(const Root<Keeper>& keeper, const Keeper::Source& source) {
    out_of_line([&] { keeper->function(source); });
    scrub_stack();
}

TEST_P(StaleCapture, AnObjectOfAScopeAtItsAddressEscapes) {
    Heap heap{flags()};
    const Root keeper = make<Keeper>();
    const Address next =
        out_of_line([] { return scoped([] { return address_of(make_list(1)); }); });
    keep(keeper, [&] { return pointer_to(next); });

    scoped([&] { keep(keeper, [] { return make_list(1); }); });
    ASSERT_EQ(out_of_line([&] { return address_of(keeper->function({})); }), next);
    EXPECT_GE(heap.stats().scope_escaped_bytes, node_bytes);
    reuse_freed_memory();
    EXPECT_TRUE(is_list(static_cast<Node*>(keeper->function({})), 1));
}

TEST_P(StaleCapture, IsNoProofOfAnEscape) {
    for (const bool changes_another_word : {false, true}) {
        const Heap heap{flags()};
        const Root ordinary = make<Node>();
        const Root keeper = make<Keeper>();
        out_of_line([&] {
            keeper->function =
                [stale = static_cast<void*>(nullptr),
                 other = static_cast<void*>(nullptr)](const Keeper::Source& source) mutable {
                    return (stale == nullptr ? stale : other) = source();
                };
        });
        const Address next =
            out_of_line([] { return scoped([] { return address_of(make_list(1)); }); });
        keep(keeper, [&] { return pointer_to(next); });
        scoped(Escapes::refuse, [&] {
            Node* const unrelated = make_list(1);
            ASSERT_EQ(address_of(unrelated), next);
            keep(keeper, [&] { return changes_another_word ? ordinary.get() : nullptr; });
            unrelated->next = make<Node>();
        });
    }
}

Array<char>* make_large() { return make_array<char>(4 * mb); }

/// An address that the next large array will cover.
Address free_address(Heap& heap) {
    const Address middle = out_of_line([] { return address_of(&make_large()->at(2 * mb)); });
    heap.collect(Stacks::ignore);
    return middle;
}

Root<Weak<Array<char>>> keep_new_array_at(Address address, const Root<Keeper>& keeper) {
    Root<Weak<Array<char>>> weak;
    keep(keeper, [&] {
        Array<char>* const array = make_large();
        weak = make<Weak<Array<char>>>(array);
        const auto index = static_cast<char*>(pointer_to(address)) - array->data();
        return &array->at(static_cast<std::size_t>(index));
    });
    return weak;
}

TEST_P(StaleCapture, AnObjectThatIsMadeThereAfterACollectionIsKept) {
    Heap heap{flags("-Xms64m -Xmx64m")};
    const Root keeper = make<Keeper>();
    const Address stale = free_address(heap);
    keep(keeper, [&] { return pointer_to(stale); });
    heap.collect_young(Stacks::ignore);

    const std::uint64_t allocated = heap.stats().allocated_bytes;
    keep(keeper, {});
    EXPECT_EQ(heap.stats().allocated_bytes, allocated) << "a full heap would fail such a call";
    heap.collect_young(Stacks::ignore);

    const Root weak = keep_new_array_at(stale, keeper);
    heap.collect(Stacks::ignore);
    EXPECT_NE(weak->get(), nullptr);
}

TEST_P(StaleCaptureInAFlip, AnObjectThatIsBornBlackThereIsKept) {
    Heap heap{flags("-Xms64m -Xmx64m")};
    const Root keeper = make<Keeper>();
    const Address stale = free_address(heap);
    HeldCycle cycle{heap, Starter::collect};
    cycle.run_to(Phase::young_relocation_started); // the next flip starts the old marking
    keep(keeper, [&] { return pointer_to(stale); });

    std::latch is_deaf{1};
    std::latch has_kept{1};
    std::jthread late = attached_thread(heap, [&] {
        const detail::Uninterrupted holds_the_flip_open;
        is_deaf.count_down();
        has_kept.wait();
    });
    is_deaf.wait();
    const detail::Word unflipped = detail::thread_block.good;
    cycle.aim_at(Phase::old_marking_started);
    while (detail::read_field(detail::thread_block.good) == unflipped) {
        safepoint();
    }
    const Root weak = keep_new_array_at(stale, keeper);
    has_kept.count_down();
    cycle.finish();
    late = {};
    heap.collect(Stacks::ignore);
    EXPECT_NE(weak->get(), nullptr);
}

} // namespace
} // namespace tenure::test
