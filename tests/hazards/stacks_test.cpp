#include "collections_from_outside.hpp"
#include "support/collector_test.hpp"
#include "support/sanitizers.hpp"

#include <csetjmp>
#include <numeric>

#if defined(TENURE_TEST_ASAN)
#include <sanitizer/asan_interface.h>

// Moves every local whose address is taken to a fake stack, in all of this program's tests.
extern "C" const char* __asan_default_options() { return "detect_stack_use_after_return=1"; }
#endif

namespace tenure::test {
namespace {

TENURE_SUITE(ConservativeStacks);

constexpr const char* verified_poisoning = "-Xmx8m -XX:GCStressInterval=1000000 -XX:+VerifyAfterGC";

TEST_P(ConservativeStacks, APointerOnePastTheEndPinsItsArray) {
    Heap heap{flags(verified_poisoning)};
    // The last lengths end exactly at the end of a region.
    for (const std::size_t length : {0, 1, 100, 4000, 8190, 16382}) {
        long* const end = out_of_line([&] {
            Array<long>* const array = make_array<long>(length);
            std::iota(array->begin(), array->end(), 1);
            return opaque(array->end());
        });
        make<Node>();
        scrub_stack();
        churn(heap);
        const auto* const array = reinterpret_cast<Array<long>*>(opaque(end) - length) - 1;
        ASSERT_EQ(array->size(), length);
        EXPECT_EQ(std::accumulate(array->begin(), array->end(), 0L),
                  static_cast<long>(length * (length + 1) / 2));
    }
}

TEST_P(ConservativeStacks, APinnedObjectIsNotCopiedForItsOtherReferences) {
    Heap heap{flags(verified_poisoning)};
    Node* const node = make<Node>(1);
    const Root holder = make<Node>(0, node);
    heap.collect_young();
    EXPECT_EQ(holder->next, opaque(node));
}

TEST_P(ConservativeStacks, AColouredWordPinsItsTarget) {
    Heap heap{flags(verified_poisoning)};
    Ref<Node> only;
    out_of_line([&] { only = make_list(3, kb); });
    scrub_stack();
    for (int i = 0; i < 3; ++i) {
        churn(heap);
    }
    EXPECT_TRUE(is_list(only, 3));
}

TEST_P(ConservativeStacks, ALocalOnAddressSanitizersFakeStackPinsItsTarget) {
    Heap heap{flags(verified_poisoning)};
    // Inline assembly in this frame, such as opaque(), would keep it off the fake stack.
    std::array<Node*, 4> lists{};
    out_of_line([&] { opaque(&lists)->back() = make_list(3, kb); });
#if defined(TENURE_TEST_ASAN)
    ASSERT_TRUE(
        __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), &lists, nullptr, nullptr));
#endif
    scrub_stack();
    churn(heap);
    {
        const Blocking blocking;
        attached_thread(heap, [&] { churn(heap); }).join();
    }
    attached_thread(heap, [&] { churn(heap); }).join();
    EXPECT_TRUE(out_of_line([&] { return is_list(opaque(&lists)->back(), 3); }));
}

TEST_P(ConservativeStacks, AStaleWordDoesNotReviveADeadObject) {
    for (const bool full : {false, true}) {
        Heap heap{flags(verified_poisoning)};
        // Dead nodes between live ones, with fields that dangle once their targets are freed.
        std::vector<Root<Node>> live;
        std::array<Address, 200> dead{};
        for (std::size_t i = 0; i < dead.size(); ++i) {
            const auto make_node = i % 2 == 0 ? make<Node> : make_pinned<Node>;
            live.emplace_back(make_node());
            live.push_back(make_node());
            live.back()->next = reinterpret_cast<Node*>(make_array<Ref<Node>>(i % 50 * 100));
        }
        heap.collect(Stacks::ignore);
        for (std::size_t i = 0; i < dead.size(); ++i) {
            dead[i] = address_of(std::exchange(live[2 * i + 1], nullptr));
        }
        heap.collect(Stacks::ignore);
        make_garbage(mb);

        std::array<void*, dead.size()> stale{};
        std::ranges::transform(dead, opaque(&stale)->begin(), pointer_to);
        full ? heap.collect() : heap.collect_young();
        EXPECT_NO_THROW(heap.verify());
        opaque(&stale);
    }
}

TEST_P(ConservativeStacks, WordsThatPointAnywhereInTheHeapDoNoHarm) {
    Heap heap{flags(verified_poisoning)};
    const Root list = make_list(500, kb);
    const auto near = reinterpret_cast<std::uintptr_t>(list.get());
    std::array<std::uintptr_t, 2000> words{};
    for (std::size_t round = 0; round < 4; ++round) {
        // The neighbours of a pinned object die, and then words point at them.
        for (std::size_t i = 0; i < words.size(); ++i) {
            const std::uintptr_t address = near - mb + i * 1237 * (round + 1);
            (*opaque(&words))[i] = i % 2 == 0 ? address : address << detail::colour_bits;
        }
        make_list(2000, 64);
        heap.collect_young();
        make_list(2000, 64);
        churn(heap);
    }
    opaque(&words);
    EXPECT_TRUE(is_list(list, 500));
}

TEST_P(ConservativeStacks, APinIsTheOnlyWordThatHoldsItsObject) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    const Pin pin{out_of_line([&] { return opaque(make<Mortal>(deaths)); })};
    scrub_stack();
    heap.collect();
    heap.run_finalizers();
    EXPECT_EQ(deaths, 0);
}

struct Neighbour {
    Ref<Mortal> mortal;
    using Fields = tenure::Fields<Neighbour, &Neighbour::mortal>;
};

TEST_P(ConservativeStacks, APinHoldsItsObjectAndNotTheNeighbours) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    const Pin pin{out_of_line([&] {
        Node* middle = nullptr;
        for (int i = 0; i < 100; ++i) {
            make<Neighbour>(make<Mortal>(deaths));
            middle = i == 50 ? make<Node>() : middle;
        }
        return middle;
    })};
    scrub_stack();
    heap.collect();
    heap.run_finalizers();
    EXPECT_GT(deaths, 90);
}

// More pointers than there are callee-saved registers, so that each of those holds one.
__attribute__((noinline)) bool lists_survive(void (*interrupt)(Heap&), Heap& heap) {
    const Node* const a = make_list(1);
    const Node* const b = make_list(2);
    const Node* const c = make_list(3);
    const Node* const d = make_list(4);
    const Node* const e = make_list(5);
    const Node* const f = make_list(6);
    const Node* const g = make_list(7);
    scrub_stack();
    opaque(interrupt)(heap);
    return is_list(a, 1) && is_list(b, 2) && is_list(c, 3) && is_list(d, 4) && is_list(e, 5) &&
           is_list(f, 6) && is_list(g, 7);
}

TEST_P(ConservativeStacks, CalleeSavedRegistersAreScanned) {
    Heap heap{flags(verified_poisoning)};
    EXPECT_TRUE(lists_survive([](Heap& same) { same.collect_young(); }, heap));
    EXPECT_TRUE(lists_survive([](Heap& same) { same.collect(); }, heap));
}

TEST_P(ConservativeStacks, PointersSurviveSetjmpAndLongjmp) {
    Heap heap{flags(verified_poisoning)};
    const auto collect_and_jump = [](Heap& same) {
        std::jmp_buf buffer;
        if (setjmp(buffer) == 0) {
            out_of_line([&] {
                churn(same);
                std::longjmp(buffer, 1);
            });
        }
    };
    EXPECT_TRUE(lists_survive(collect_and_jump, heap));
}

} // namespace
} // namespace tenure::test
