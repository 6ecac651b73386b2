#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <latch>

namespace tenure::test {
namespace {

TENURE_SUITE(References);

TEST_P(References, AWeakOneFollowsItsObjectAndIsClearedWhenThatDies) {
    Heap heap{flags()};
    Root list = make_list(10);
    const Root weak = make<Weak<Node>>(list);
    churn(heap, Stacks::ignore);
    EXPECT_EQ(weak->get(), list);
    list = nullptr;
    heap.collect(Stacks::ignore);
    EXPECT_EQ(weak->get(), nullptr);
}

TEST_P(References, AYoungCollectionClearsThoseToYoungObjects) {
    Heap heap{flags()};
    const Root kept = make<Node>(1);
    const Root to_kept = make<Weak<Node>>(kept);
    const Root to_dead = make_pinned<Weak<Node>>(make<Node>());
    const Root soft = make<Soft<Node>>(make_list(10));
    heap.collect_young(Stacks::ignore);
    EXPECT_EQ(to_kept->get(), kept);
    EXPECT_EQ(to_dead->get(), nullptr);
    EXPECT_TRUE(is_list(soft->get(), 10));
}

TEST_P(References, TheyWorkForPinnedAndHumongousObjects) {
    Heap heap{flags()};
    Root<void> pinned = make_pinned<Node>();
    Root<void> large = make_array<char>(mb);
    const Root to_pinned = make<Weak<void>>(pinned);
    const Root to_large = make<Weak<void>>(large);
    churn(heap, Stacks::ignore);
    EXPECT_EQ(to_pinned->get(), pinned);
    EXPECT_EQ(to_large->get(), large);
    pinned = large = nullptr;
    heap.collect_young(Stacks::ignore);
    heap.verify();
    heap.collect(Stacks::ignore);
    EXPECT_EQ(to_pinned->get(), nullptr);
    EXPECT_EQ(to_large->get(), nullptr);
}

TEST_P(References, ASoftOneKeepsItsObjectAndSoTheWeakOnesToIt) {
    Heap heap{flags()};
    Node* const list = make_list(10);
    const Root weak = make<Weak<Node>>(list->next);
    Root soft = make<Soft<Node>>(list);
    churn(heap, Stacks::ignore);
    EXPECT_TRUE(is_list(soft->get(), 10));
    EXPECT_TRUE(is_list(weak->get(), 9));
    soft = nullptr;
    heap.collect(Stacks::ignore);
    EXPECT_EQ(weak->get(), nullptr);
}

TEST_P(References, AllSoftOnesAreClearedBeforeOutOfMemory) {
    Heap heap{flags("-Xmx2m -XX:SoftRefLRUPolicyMSPerMB=1000000")};
    std::vector<Root<Soft<Array<char>>>> cache;
    for (int i = 0; i < 600; ++i) {
        cache.emplace_back(make<Soft<Array<char>>>(make_array<char>(8 * kb)));
    }
    heap.collect(Stacks::ignore);
    scrub_stack();
    Blocks blocks;
    const auto fill = [&] {
        for (;;) {
            blocks.emplace_back(make_array<char>(8 * kb));
        }
    };
    EXPECT_THROW(fill(), OutOfMemory);
    // A stale word may still hold one or two.
    EXPECT_LE(std::ranges::count_if(cache, [](auto& soft) { return soft->get() != nullptr; }), 2);
}

/// Each turn is one collection of the object's generation.
void expect_order_of_death(const std::string& flags, bool young) {
    std::atomic<int> deaths{0};
    std::atomic<int> finalized{0};
    Heap heap{flags};
    Root object = young ? make<Mortal>(deaths) : make_pinned<Mortal>(deaths);
    const Root queue = make<ReferenceQueue>();
    const Root weak = make<Weak<Mortal>>(object, queue);
    const Root phantom = make<Phantom<Mortal>>(object, queue);
    register_finalizer(object, [&](Mortal*) { finalized = weak->get() == nullptr ? 1 : -1; });
    EXPECT_EQ(phantom->get(), nullptr);
    object = nullptr;
    const auto turn = [&] {
        young ? heap.collect_young(Stacks::ignore) : heap.collect(Stacks::ignore);
        heap.run_finalizers();
        return std::tuple{finalized.load(), deaths.load(), queue->poll()};
    };
    using testing::FieldsAre;
    using testing::IsNull;
    EXPECT_THAT(turn(), FieldsAre(1, 0, testing::NotNull()));
    EXPECT_THAT(turn(), FieldsAre(1, 1, IsNull()));
    const Reference* const last = std::get<2>(turn());
    EXPECT_EQ(last, phantom.get());
    EXPECT_THAT(turn(), FieldsAre(1, 1, IsNull()));
}

TEST_P(References, TheOrderIsWeakThenFinalizerThenDestructorThenPhantom) {
    expect_order_of_death(flags(), false);
    expect_order_of_death(flags(), true);
}

TEST_P(References, OneThatIsDeadOrClearedIsNotQueued) {
    Heap heap{flags()};
    const Root queue = make<ReferenceQueue>();
    make<Weak<Node>>(make<Node>(), queue);
    const Root cleared = make<Weak<Node>>(make<Node>(), queue);
    cleared->clear();
    const Root empty = make<Weak<Node>>(nullptr, queue);
    heap.collect(Stacks::ignore);
    EXPECT_EQ(queue->poll(), nullptr);
    EXPECT_TRUE(cleared->enqueue());
    EXPECT_FALSE(cleared->enqueue());
    EXPECT_EQ(queue->poll(), cleared.get());
    EXPECT_EQ(queue->remove(std::chrono::milliseconds{1}), nullptr);
}

struct LabelledWeak : Weak<Node> {
    using Weak::Weak;
    std::string label = std::string(100, 'x');
    using Fields = Weak::Fields::extend<LabelledWeak>;
};

TEST_P(References, OneThatIsKeptOnlyForItsDestructorIsNotQueued) {
    Heap heap{flags()};
    const Root queue = make<ReferenceQueue>();
    Root outliving = make<Node>();
    {
        // All become old first: a young collection takes every old Reference to be reachable.
        const Root dying = make<Node>();
        const std::array held{Root{make<LabelledWeak>(dying, queue)},
                              Root{make<LabelledWeak>(outliving, queue)}};
        heap.collect(Stacks::ignore);
    }
    heap.collect(Stacks::ignore);
    outliving = nullptr;
    reclaim(heap);
    EXPECT_EQ(queue->poll(), nullptr);
}

TEST_P(References, RemoveWaitsForACollectionOnAnotherThread) {
    Heap heap{flags()};
    const Root queue = make<ReferenceQueue>();
    const Root weak = make<Weak<Node>>(make<Node>(), queue);
    std::latch started{1};
    const std::jthread waiter = attached_thread(heap, [&] {
        started.count_down();
        const Reference* const removed = queue->remove();
        EXPECT_EQ(removed, weak.get());
    });
    started.wait();
    heap.collect(Stacks::ignore);
}

TEST_P(References, AQueueThatNobodyPollsKeepsNothingOnceItIsDead) {
    Heap heap{flags()};
    Root queue = make<ReferenceQueue>();
    Root weak = make<Weak<Node>>(make<Node>(), queue);
    heap.collect(Stacks::ignore);
    queue = nullptr;
    weak = nullptr;
    // The thread that serves queues takes a moment.
    while (heap.stats().used_bytes != 0) {
        heap.collect(Stacks::ignore);
    }
    EXPECT_EQ(heap.stats().used_bytes, 0U);
}

TEST_P(References, ManyAreProcessedWithAndWithoutParallelRefProcEnabled) {
    for (const char* flag : {"-XX:+ParallelRefProcEnabled", "-XX:-ParallelRefProcEnabled"}) {
        Heap heap{flags("-Xmx32m -XX:ParallelGCThreads=3 ") + flag};
        constexpr std::size_t count = 8000;
        const Root queue = make<ReferenceQueue>();
        const Root kept = make_array<Ref<Node>>(count);
        const Root weaks = make_array<Ref<Weak<Node>>>(count);
        for (std::size_t i = 0; i < count; ++i) {
            Node* const node = make<Node>();
            Weak<Node>* const weak = make<Weak<Node>>(node, queue);
            (*weaks)[i] = weak;
            (*kept)[i] = i % 2 == 0 ? node : nullptr;
        }
        heap.collect_young(Stacks::ignore);
        heap.collect(Stacks::ignore);
        EXPECT_TRUE(std::ranges::equal(
            *weaks, *kept, [](Weak<Node>* weak, Node* node) { return weak->get() == node; }));
        std::size_t queued = 0;
        while (queue->poll() != nullptr) {
            ++queued;
        }
        EXPECT_EQ(queued, count / 2);
    }
}

TEST_P(References, GetRacingWithCollectionsReturnsNullOrAnObjectThatStays) {
    Heap heap{flags("-Xmx16m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1")};
    std::atomic<bool> done{false};
    const std::jthread reader = attached_thread(heap, [&] {
        std::vector<Root<Weak<Node>>> weaks(200);
        std::vector<std::pair<Root<Node>, Root<Weak<Node>>>> revived(17);
        for (std::size_t turn = 0; !done; ++turn) {
            Root<Weak<Node>>& weak = weaks[turn % weaks.size()];
            Node* const list = weak == nullptr ? nullptr : weak->get();
            if (list == nullptr) {
                weak = make<Weak<Node>>(make_list(20));
            } else if (turn % 7 == 0) {
                revived[turn % revived.size()] = {list, weak};
            }
            const auto& [held, its_weak] = revived[turn % revived.size()];
            ASSERT_TRUE(held == nullptr || (is_list(held, 20) && its_weak->get() == held));
        }
    });
    for (std::size_t i = 0; i < scaled(30); ++i) {
        heap.collect_young();
        heap.collect();
    }
    done = true;
}

struct Late : Node, Weak<Node> {
    Late() : Weak{nullptr} {}
    using Fields = Weak::Fields::extend<Late, &Late::next>;
};

TEST_P(References, MistakesAreRefusedWithTheReason) {
    const Heap heap{flags()};
    Node local;
    using testing::HasSubstr;
    using testing::ThrowsMessage;
    EXPECT_THAT([&] { make<Weak<Node>>(&local); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("the target of")));
    EXPECT_THAT([] { const Weak<Node> on_stack{make<Node>()}; },
                ThrowsMessage<std::invalid_argument>(HasSubstr("that make() returned")));
    EXPECT_THAT([] { make<Late>(); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("start of its object")));
}

} // namespace
} // namespace tenure::test
