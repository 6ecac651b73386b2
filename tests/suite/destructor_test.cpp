#include "support/collector_test.hpp"
#include "support/objects.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(Destructors);

/// Calls a function when it is destroyed.
class LastWords {
public:
    explicit LastWords(std::function<void()> words) : words_{std::move(words)} {}
    ~LastWords() { words_(); }
    LastWords(const LastWords&) = delete;
    LastWords& operator=(const LastWords&) = delete;

    Ref<LastWords> other;
    using Fields = tenure::Fields<LastWords, &LastWords::other>;

private:
    std::function<void()> words_;
};

TEST_P(Destructors, RunOnceOnAnotherThreadAfterDeath) {
    Heap heap{flags()};
    std::vector<std::thread::id> runs;
    Root object = make<LastWords>([&] { runs.push_back(std::this_thread::get_id()); });
    reclaim(heap);
    EXPECT_TRUE(runs.empty());

    object = nullptr;
    heap.collect(Stacks::ignore);
    heap.run_finalizers();
    ASSERT_EQ(runs.size(), 1U);
    EXPECT_NE(runs[0], std::this_thread::get_id());
    reclaim(heap);
    EXPECT_EQ(runs.size(), 1U);
}

TEST_P(Destructors, RunForADeadCycle) {
    Heap heap{flags()};
    int deaths = 0;
    auto* const first = make<LastWords>([&] { ++deaths; });
    first->other = make<LastWords>([&] { ++deaths; });
    first->other->other = first;
    reclaim(heap);
    EXPECT_EQ(deaths, 2);
}

TEST_P(Destructors, RunForLiveDeadAndPendingObjectsWhenTheHeapIsDestroyed) {
    std::atomic<int> deaths{0};
    Root<Mortal> live;
    {
        Heap heap{flags()};
        live = make<Mortal>(deaths);
        for (int i = 0; i < 1000; ++i) {
            make<Mortal>(deaths);
            if (i == 500) {
                heap.collect(Stacks::ignore);
            }
        }
    }
    EXPECT_EQ(deaths, 1001);
}

struct Element : Mortal {
    static inline std::atomic<int> deaths;
    Element() : Mortal{deaths} {}
    using Fields = Mortal::Fields::extend<Element>;
};

TEST_P(Destructors, RunForEachElementOfAnArrayAndForAHumongousObject) {
    Element::deaths = 0;
    Heap heap{flags()};
    make_array<Element>(3);
    make_array<Element>(20'000);
    reclaim(heap);
    EXPECT_EQ(Element::deaths, 20'003);
}

TEST_P(Destructors, FreeTheirMemoryByTheNextCollection) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    for (int i = 0; i < 50'000; ++i) {
        make<Mortal>(deaths);
    }
    reclaim(heap);
    EXPECT_EQ(deaths, 50'000);
    EXPECT_LT(heap.stats().used_bytes, 100 * kb);
}

struct Bulky : Mortal {
    using Mortal::Mortal;
    std::array<char, kb> bytes{};
    using Fields = Mortal::Fields::extend<Bulky>;
};

TEST_P(Destructors, KeepUpWithAProgramThatMakesNothingElse) {
    std::atomic<int> deaths{0};
    const Heap heap{flags("-Xmx2m")};
    for (int i = 0; i < 10'000; ++i) {
        make<Bulky>(deaths);
    }
    EXPECT_GT(deaths, 8000);
}

TEST_P(Destructors, MayDropARoot) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    make<LastWords>([held = Root{make<Mortal>(deaths)}] {});
    reclaim(heap);
    reclaim(heap);
    EXPECT_EQ(deaths, 1);
}

TEST_P(Destructors, OneThatWaitsDoesNotBlockCollections) {
    Heap heap{flags()};
    std::atomic<int> stage{0};
    make<LastWords>([&] {
        stage = 1;
        stage.notify_all();
        stage.wait(1);
        stage = 3;
    });
    heap.collect(Stacks::ignore);
    stage.wait(0);
    churn(heap);
    stage = 2;
    stage.notify_all();
    heap.run_finalizers();
    EXPECT_EQ(stage, 3);
}

struct Refuser {
    Refuser(std::atomic<int>& members, std::atomic<int>& objects)
        : member{members}, list{make_list(3)}, deaths{objects} {
        throw std::domain_error{"refused"};
    }
    ~Refuser() { ++deaths; }
    Mortal member;
    Ref<Node> list;
    std::atomic<int>& deaths;
    using Fields = tenure::Fields<Refuser, &Refuser::list>;
};

TEST_P(Destructors, DoNotRunForAConstructorThatThrows) {
    std::atomic<int> members{0};
    std::atomic<int> objects{0};
    {
        Heap heap{flags()};
        EXPECT_THROW(make<Refuser>(members, objects), std::domain_error);
        heap.verify();
        reclaim(heap);
        EXPECT_THROW(make<Refuser>(members, objects), std::domain_error);
    }
    EXPECT_EQ(members, 2);
    EXPECT_EQ(objects, 0);
}

struct MovableRefuser {
    static Node* refuse() { throw std::domain_error{"refused"}; }
    Ref<Node> set = make_list(3);
    Ref<Node> unset = refuse();
    using Fields = tenure::Fields<MovableRefuser, &MovableRefuser::set, &MovableRefuser::unset>;
};

TEST_P(Destructors, AMovableObjectWhoseConstructorThrowsLeavesASoundHeap) {
    Heap heap{flags("-Xmx4m -XX:+VerifyBeforeGC")};
    EXPECT_THROW(make<MovableRefuser>(), std::domain_error);
    EXPECT_THROW(make_array<MovableRefuser>(3), std::domain_error);
    churn(heap);
    EXPECT_NO_THROW(heap.verify());
}

} // namespace
} // namespace tenure::test
