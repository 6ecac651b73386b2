#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <numeric>
#include <random>

namespace tenure::test {
namespace {

TENURE_SUITE(Handles);

/// Nodes whose value is a key below 10, and whose `next` holds their first position.
Array<Ref<Node>>* shuffled_nodes(std::size_t count) {
    std::mt19937_64 random{test_seed()};
    auto* const nodes = make_array<Ref<Node>>(count);
    long position = 0;
    for (Ref<Node>& node : *nodes) {
        node = make<Node>(static_cast<long>(random() % 10), make<Node>(position++));
    }
    return nodes;
}

bool by_key_while_allocating(const Ref<Node>& a, const Ref<Node>& b) {
    make_garbage(kb);
    return a->value < b->value;
}

struct Stack {
    AtomicRef<Node> top;
    using Fields = tenure::Fields<Stack, &Stack::top>;

    void push(Node* node) {
        Node* seen = top.load();
        do {
            node->next = seen;
        } while (!top.compare_exchange_strong(seen, node));
    }

    Node* pop() {
        Node* seen = top.load();
        while (seen != nullptr && !top.compare_exchange_weak(seen, seen->next)) {
        }
        return seen;
    }
};

TEST_P(Handles, ARefOnTheStackKeepsItsTarget) {
    Heap heap{flags()};
    Node* const holder = make<Node>(0, make_list(5, kb));
    const auto copy = holder->next;
    holder->next = nullptr;
    scrub_stack();
    churn(heap);
    churn(heap);
    EXPECT_TRUE(is_list(copy, 5));
    EXPECT_EQ((*copy).value, 5);
}

TEST_P(Handles, SortAndSwapWorkOnRefsDuringCollections) {
    const Heap heap{flags("-Xmx2m")};
    Array<Ref<Node>>& nodes = *shuffled_nodes(500);
    std::sort(nodes.begin(), nodes.end(), by_key_while_allocating);
    EXPECT_TRUE(std::ranges::is_sorted(nodes, by_key_while_allocating));
    std::swap(nodes[0], nodes[499]);
    EXPECT_GT(nodes[0]->value, nodes[499]->value);
    long positions = 0;
    for (const Node* node : nodes) {
        positions += node->next->value;
    }
    EXPECT_EQ(positions, 499 * 500 / 2);
}

TEST_P(Handles, StableSortKeepsTiesInOrderAndPassesCheckRefs) {
    const Heap heap{flags("-Xmx2m -Xcheck:refs")};
    for (const std::size_t count : {0, 1, 2, 300}) {
        Array<Ref<Node>>& nodes = *shuffled_nodes(count);
        tenure::stable_sort(nodes, by_key_while_allocating);
        const auto out_of_order = [](const Node* a, const Node* b) {
            return std::pair{a->value, a->next->value} >= std::pair{b->value, b->next->value};
        };
        EXPECT_EQ(std::ranges::adjacent_find(nodes, out_of_order), nodes.end()) << count;
    }
}

TEST_P(Handles, AtomicRefComparesObjectsWhereverTheyMove) {
    Heap heap{flags()};
    const Root first = make_list(1, 8 * kb);
    const Root stack = make<Stack>(first.get());
    churn(heap, Stacks::ignore);

    Node* const second = make<Node>(2);
    Node* expected = second;
    EXPECT_FALSE(stack->top.compare_exchange_strong(expected, nullptr));
    EXPECT_EQ(expected, first);
    EXPECT_TRUE(stack->top.compare_exchange_strong(expected, second));
    churn(heap, Stacks::ignore);

    EXPECT_EQ(stack->top.exchange(nullptr)->value, 2);
    stack->top.store(make<Node>(3));
    churn(heap, Stacks::ignore);
    EXPECT_EQ(stack->top.load()->value, 3);
}

TEST_P(Handles, ALockFreeStackLosesNothing) {
    Heap heap{flags("-Xmx4m")};
    const auto pushes = static_cast<long>(scaled(20'000));
    const Root stack = make<Stack>();
    std::atomic<long> popped{0};
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
        thread = attached_thread(heap, [&] {
            for (long i = 1; i <= pushes; ++i) {
                stack->push(make<Node>(i));
                make_garbage(128);
                popped += stack->pop()->value;
            }
        });
    }
    threads.clear();
    EXPECT_EQ(popped, 2 * pushes * (pushes + 1));
    EXPECT_EQ(stack->pop(), nullptr);
}

TEST_P(Handles, CopiesOfARootAreIndependent) {
    Heap heap{flags()};
    Root original = make_list(2);
    Root copy = original;
    const Root from_ref = original->next;
    copy = make_list(3);
    Root moved = std::move(copy);
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(is_list(original, 2));
    EXPECT_TRUE(is_list(moved, 3));
    EXPECT_EQ(from_ref, original->next);
    original = nullptr;
    EXPECT_FALSE(original);
}

TEST_P(Handles, RootsWorkInVectorsThreadLocalsAndExceptions) {
    Heap heap{flags()};
    thread_local Root<Node> local;
    local = make_list(2);
    std::vector<Root<Node>> many;
    for (long i = 0; i < 20'000; ++i) {
        many.emplace_back(make<Node>(i));
    }
    struct Failure : std::exception {
        explicit Failure(Node* node) : culprit{node} {}
        Root<Node> culprit;
    };
    try {
        throw Failure{make_list(3)};
    } catch (const Failure& failure) {
        churn(heap, Stacks::ignore);
        EXPECT_TRUE(is_list(failure.culprit, 3));
    }
    EXPECT_TRUE(is_list(local, 2));
    EXPECT_TRUE(std::ranges::all_of(many, [&](auto& root) { return &many[root->value] == &root; }));
}

TEST_P(Handles, UnattachedThreadsCopyMoveAndDestroyRootsDuringCollections) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    std::vector<Root<Mortal>> roots;
    roots.reserve(1000);
    for (int i = 0; i < 1000; ++i) {
        roots.emplace_back(make<Mortal>(deaths));
    }
    std::atomic<bool> done{false};
    std::jthread stranger{[&] {
        while (roots.size() > 1) {
            std::vector<Root<Mortal>> copies(roots.begin(), roots.end() - 1);
            roots = std::move(copies);
        }
        done = true;
    }};
    while (!done) {
        heap.collect_young();
    }
    stranger.join();
    reclaim(heap);
    EXPECT_EQ(deaths, 999);
}

TEST_P(Handles, ARootOutlivesItsHeapAndServesTheNext) {
    Root<Node> reused;
    Root<Node> dropped;
    {
        const Heap heap{flags()};
        reused = make<Node>();
        dropped = make<Node>();
    }
    Root copy = dropped;
    Heap next{flags()};
    reused = make_list(4);
    dropped = Root<Node>{};
    churn(next, Stacks::ignore);
    std::jthread{[last = std::move(copy)] {}}.join();
    EXPECT_TRUE(is_list(reused, 4));
    EXPECT_NO_THROW(next.verify());
}

} // namespace
} // namespace tenure::test
