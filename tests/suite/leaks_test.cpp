#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <latch>
#include <pthread.h>
#include <unistd.h>

namespace tenure::test {
namespace leaks {

struct Arc {
    int weight = 0;
    Ref<Node> target;
    using Fields = tenure::Fields<Arc, &Arc::target>;
};

struct Junction {
    Ref<Array<Arc>> more;
    using Fields = tenure::Fields<Junction, &Junction::more>;
};

struct Crossing : Junction {
    std::array<Arc, 2> arcs[3];
    using Fields = Junction::Fields::extend<Crossing, &Crossing::arcs>;
};

struct Owner {
    std::string name; // so that it has a destructor
    Ref<Node> node;
    using Fields = tenure::Fields<Owner, &Owner::node>;
};

/// Runs `function` on a thread that then ends, so that no stack remembers what it made.
template <class Function>
void elsewhere(Heap& heap, Function function) {
    attached_thread(heap, function).join();
}

/// The test's own thread is not attached to it, so stale words on that stack count for nothing.
std::unique_ptr<Heap> distant_heap(const std::string& flags) {
    std::unique_ptr<Heap> heap;
    std::jthread{[&] { heap = std::make_unique<Heap>(flags); }}.join();
    return heap;
}

TypeUse use_of_nodes(Heap& heap) {
    const std::vector<TypeUse> uses = heap.histogram();
    const auto found = std::ranges::find(uses, "tenure::test::Node", &TypeUse::name);
    return found == uses.end() ? TypeUse{} : *found;
}

TENURE_SUITE(Leaks);

TEST_P(Leaks, HistogramCountsWhatIsReachableLargestFirst) {
    const auto owned = distant_heap(flags());
    Heap& heap = *owned;
    Root<Node> list;
    Root<void> large, weak, soft;
    elsewhere(heap, [&] {
        list = make_list(100, 64);
        large = make_array<char>(3 * mb);
        soft = make<Soft<Node>>(make_list(10));
        weak = make<Weak<Node>>(make_list(1000));
    });
    for (int round = 0; round < 2; ++round) {
        const std::vector<TypeUse> uses = heap.histogram();
        ASSERT_EQ(uses.size(), 4U);
        EXPECT_EQ(uses[0].name, "tenure::Array<char>");
        EXPECT_EQ(uses[0].bytes, 3 * mb + 16);
        EXPECT_EQ(uses[1].name, "tenure::test::Node");
        EXPECT_EQ(uses[1].count, 110U);
        EXPECT_EQ(uses[1].bytes, 110 * node_bytes);
        heap.collect();
    }
}

TEST_P(Leaks, HistogramIsWholeWhileAnotherThreadCollects) {
    Heap heap{flags()};
    Root<Node> list;
    elsewhere(heap, [&] { list = make_list(2000, 64); });
    std::atomic<bool> done{false};
    const std::jthread collecting = attached_thread(heap, [&] {
        for (int round = 0; round < 4; ++round) {
            make_garbage(4 * mb);
            heap.collect();
        }
        done = true;
    });
    for (int round = 0; round < 50 && (round == 0 || !done); ++round) {
        EXPECT_GE(use_of_nodes(heap).count, 2000U);
        EXPECT_EQ(heap.size_of(list).deep_count, 2000U);
    }
}

TEST_P(Leaks, DeepSizeCountsEachObjectOnceAndNoReferent) {
    Heap heap{flags()};
    Node* const ring = make_list(3);
    ring->next->next->next = ring;
    const ObjectSize size = heap.size_of(&ring->next);
    EXPECT_EQ(size.shallow_bytes, node_bytes);
    EXPECT_EQ(size.deep_bytes, 3 * node_bytes);
    EXPECT_EQ(size.deep_count, 3U);
    EXPECT_EQ(heap.size_of(make<Soft<Node>>(ring)).deep_count, 1U);
}

TEST_P(Leaks, APointerFromOutsideTheHeapIsRefused) {
    Heap heap{flags()};
    EXPECT_THROW((void)heap.size_of(nullptr), std::invalid_argument);
    EXPECT_THROW((void)heap.why_alive(&heap), std::invalid_argument);
}

TEST_P(Leaks, PathNamesTheRootAndEachField) {
    Heap heap{flags()};
    Root<Crossing> crossing;
    const RootName name{crossing, "city"};
    crossing = make<Crossing>();
    crossing->arcs[2][1].target = make_list(4);
    crossing->more = make_array<Arc>(9);
    (*crossing->more)[7].target = make<Node>();
    churn(heap, Stacks::ignore);

    EXPECT_EQ(heap.why_alive(crossing->arcs[2][1].target->next->next->next).text(),
              "the Root \"city\"\n"
              "  -> tenure::test::leaks::Crossing\n"
              "  .arcs[2][1].target -> tenure::test::Node\n"
              "  .next -> tenure::test::Node (3 times)\n");
    Node* const node = (*crossing->more)[7].target;
    const RootPath path = heap.why_alive(node);
    ASSERT_EQ(path.steps.size(), 3U);
    EXPECT_EQ(path.steps[1].field, "more");
    EXPECT_EQ(path.steps[2].field, "[7].target");
    EXPECT_EQ(path.steps[2].address, reinterpret_cast<std::uintptr_t>(node));
}

TEST_P(Leaks, PathIsTheShortest) {
    Heap heap{flags()};
    const Root far{make_list(10)};
    const Root<Node> near = far->next->next->next;
    const std::vector copies{near, near};
    { const RootName ended{near, "ended"}; }
    EXPECT_EQ(heap.why_alive(near->next).text(), "a Root (3 copies)\n"
                                                 "  -> tenure::test::Node\n"
                                                 "  .next -> tenure::test::Node\n");
}

TEST_P(Leaks, PathNamesTheThread) {
    Heap heap{flags()};
    Root<Weak<Node>> weak;
    pid_t id = 0;
    std::latch holding{1}, asked{1};
    const std::jthread keeper = attached_thread(heap, [&] {
        pthread_setname_np(pthread_self(), "keeper");
        id = gettid();
        Node* const node = make<Node>();
        const Pin pin{node};
        weak = make<Weak<Node>>(node);
        holding.count_down();
        asked.wait();
    });
    holding.wait();
    const RootPath path = heap.why_alive(weak->get());
    asked.count_down();
    EXPECT_EQ(path.start, RootPath::Start::stack);
    EXPECT_EQ(path.name, "keeper");
    EXPECT_EQ(path.thread_id, id);
}

TEST_P(Leaks, TheCallersPointerIsTheLastResort) {
    Heap heap{flags()};
    Node* const node = make<Node>();
    const Root weak{make<Weak<Node>>(node)};
    EXPECT_EQ(heap.why_alive(node).start, RootPath::Start::caller);

    const Root soft{make<Soft<Node>>(node)};
    EXPECT_EQ(heap.why_alive(node).steps.back().link, RootPath::Link::soft_reference);

    const Pin holder{make<Node>(0, node)};
    const RootPath path = heap.why_alive(node);
    EXPECT_EQ(path.start, RootPath::Start::stack);
    EXPECT_EQ(path.thread_id, gettid());
    EXPECT_EQ(path.steps.back().field, "next");
}

TEST_P(Leaks, AWeakMapEntryLivesThroughItsKey) {
    const auto owned = distant_heap(flags());
    Heap& heap = *owned;
    Root<WeakMap<Ref<Node>, Ref<Node>>> map;
    Root<Node> list;
    elsewhere(heap, [&] {
        map = make<WeakMap<Ref<Node>, Ref<Node>>>();
        list = make_list(3);
        (*map)[list->next->next] = make<Node>();
        (*map)[make<Node>()] = make_list(50);
    });
    EXPECT_EQ(use_of_nodes(heap).count, 4U);
    const Attach attach{heap};
    const RootPath path = heap.why_alive((*map)[list->next->next]);
    ASSERT_EQ(path.steps.size(), 5U);
    EXPECT_EQ(path.steps[3].link, RootPath::Link::entry_of_key);
    EXPECT_EQ(path.steps[4].field, "second");
}

TEST_P(Leaks, TheFinalizerQueueHoldsWhatIsDue) {
    const auto owned = distant_heap(flags("-Xmx16m -XX:-UseFinalizerThread"));
    Heap& heap = *owned;
    std::array<Address, 2> held{};
    elsewhere(heap, [&] {
        Owner* const owner = make<Owner>();
        owner->node = make_pinned<Node>();
        Node* const finalized = make<Node>(0, make_pinned<Node>());
        register_finalizer(finalized, [](Node*) {});
        held = {address_of(owner->node), address_of(finalized->next)};
    });
    heap.collect();
    for (const Address address : held) {
        const RootPath path = heap.why_alive(pointer_to(address));
        EXPECT_EQ(path.start, RootPath::Start::finalizer_queue) << path.text();
        EXPECT_EQ(path.steps.size(), 2U);
    }
    heap.run_finalizers();
}

} // namespace leaks
} // namespace tenure::test
