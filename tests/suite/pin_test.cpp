#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <coroutine>
#include <memory>
#include <optional>

namespace tenure::test {
namespace {

TENURE_SUITE(PinsOffTheStack);

/// A new node that nothing but the Pin which `store_pin` makes refers to.
template <class StorePin>
Address make_node_held_by(StorePin store_pin) {
    const Address address = out_of_line([&] {
        Node* const node = make<Node>(42, make<Node>(43));
        store_pin(node);
        return address_of(node);
    });
    scrub_stack();
    return address;
}

bool is_node_still_at(Address address) {
    const auto* const node = static_cast<const Node*>(pointer_to(address));
    return node->value == 42 && node->next->value == 43;
}

std::optional<Pin> pin_in_a_global;

TEST_P(PinsOffTheStack, AGlobalHoldsItsObjectAndMayOutliveTheHeap) {
    {
        Heap heap{flags()};
        const Address node = make_node_held_by([](Node* made) { pin_in_a_global.emplace(made); });
        churn(heap, Stacks::ignore);
        EXPECT_TRUE(is_node_still_at(node));
    }
    pin_in_a_global.reset();
}

struct PinOwner {
    explicit PinOwner(const void* pointer) : pin{pointer} {}
    Pin pin;
    using Fields = tenure::Fields<PinOwner>;
};

TEST_P(PinsOffTheStack, AMemberOfAManagedObjectHoldsAnInteriorPointer) {
    Heap heap{flags("-Xmx16m -Xcheck:refs")};
    Root<PinOwner> owner;
    const Address node =
        make_node_held_by([&](Node* made) { owner = make<PinOwner>(&made->next); });
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(is_node_still_at(node));
}

TEST_P(PinsOffTheStack, EachObjectDiesOnceItsOwnPinHasEnded) {
    std::atomic<int> deaths = 0;
    Heap heap{flags()};
    std::vector<std::unique_ptr<Pin>> pins(1000);
    for (int round = 0; round < 2; ++round) {
        deaths = 0;
        for (std::unique_ptr<Pin>& pin : pins) {
            pin = std::make_unique<Pin>(make<Mortal>(deaths));
        }
        for (std::size_t i = 0; i < pins.size(); i += 2) {
            pins[i].reset();
        }
        reclaim(heap);
        EXPECT_EQ(deaths, 500);
        std::jthread{[&] { std::ranges::fill(pins, nullptr); }}.join();
        reclaim(heap);
        EXPECT_EQ(deaths, 1000);
    }
}

/// Starts at once, and keeps its frame until it is destroyed.
struct PinningTask {
    struct promise_type { // NOLINT(readability-identifier-naming)
        PinningTask get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { std::terminate(); }
    };
    std::coroutine_handle<promise_type> handle;
};

PinningTask read_after_suspension(Root<Node> root, long& sum) {
    const Pin pin{root};
    Node* const node = root;
    root = nullptr;
    co_await std::suspend_always{};
    sum = node->value + node->next->value;
    co_await std::suspend_always{};
}

TEST_P(PinsOffTheStack, ACoroutineKeepsItsPinAcrossSuspensionsAndThreads) {
    Heap heap{flags()};
    long sum = 0;
    PinningTask task;
    make_node_held_by([&](Node* made) { task = read_after_suspension(made, sum); });
    churn(heap, Stacks::ignore);
    attached_thread(heap, [&] { task.handle.resume(); }).join();
    std::jthread{[&] { task.handle.destroy(); }}.join();
    EXPECT_EQ(sum, 42 + 43);
}

TEST_P(PinsOffTheStack, OneOnAThreadThatIsNotAttachedHoldsToo) {
    Heap heap{flags()};
    std::unique_ptr<Pin> first;
    const Address node =
        make_node_held_by([&](Node* made) { first = std::make_unique<Pin>(made); });
    std::jthread{[&] {
        const Pin second{pointer_to(node)};
        first.reset();
        attached_thread(heap, [&] { churn(heap); }).join();
        const Attach attach{heap};
        EXPECT_TRUE(is_node_still_at(node));
    }}.join();
}

TEST_P(PinsOffTheStack, OneMadeInsideBlockingHoldsToo) {
    Heap heap{flags()};
    std::unique_ptr<Pin> first;
    const Address node =
        make_node_held_by([&](Node* made) { first = std::make_unique<Pin>(made); });
    std::optional<Blocking> blocking{std::in_place};
    const Pin second{pointer_to(node)};
    first.reset();
    attached_thread(heap, [&] { churn(heap); }).join();
    blocking.reset();
    EXPECT_TRUE(is_node_still_at(node));
}

TEST_P(PinsOffTheStack, NullAndAddressesInNoHeapAreIgnored) {
    const auto before_any_heap = std::make_unique<Pin>("text");
    Heap heap{flags()};
    const auto null = std::make_unique<Pin>(nullptr);
    const auto wild = std::make_unique<Pin>(reinterpret_cast<const void*>(~std::uintptr_t{0}));
    const Root list = make_list(100);
    churn(heap);
    heap.verify();
    EXPECT_TRUE(is_list(list, 100));
}

} // namespace
} // namespace tenure::test
