// Immortal objects, and threads that no collector stops.
#include "call_counts.hpp"
#include "scopes.hpp"
#include "support/held_cycle.hpp"

#include <unistd.h>

namespace tenure::test {
namespace {

TENURE_SUITE(Immortals);
TENURE_SUITE(RealTimeThreads);

TEST_P(Immortals, NeverMoveOrDieAndKeepWhatTheyReferTo) {
    std::atomic<int> deaths{0};
    {
        Heap heap{flags()};
        const auto kept = std::make_unique<std::tuple<Pair*, Array<Ref<Node>>*, Weak<Mortal>*>>();
        scoped([&] {
            *kept = {make_immortal<Pair>(make_list(3)), make_immortal_array<Ref<Node>>(50'000),
                     make_immortal<Weak<Mortal>>(make_immortal<Mortal>(deaths))};
        });
        const auto& [pair, array, weak] = *kept;
        for (int round = 0; round < 3; ++round) {
            out_of_line([&] { std::get<1>(*kept)->at(49'999) = make_list(4); });
            churn(heap, Stacks::ignore);
            reclaim(heap);
            heap.verify();
            EXPECT_TRUE(is_list(pair->first, 3) && is_list(array->at(49'999), 4));
            EXPECT_NE(weak->get(), nullptr);
        }
        EXPECT_EQ(deaths, 0);
    }
    EXPECT_EQ(deaths, 1);
}

TEST_P(Immortals, MayBeHeldByAPlainPointerInAnObject) {
    struct Holder {
        const long* number;
    };
    Heap heap{flags("-Xmx16m -Xcheck:refs")};
    const Root holder = make<Holder>(&make_immortal<Node>(7)->value);
    churn(heap, Stacks::ignore);
    heap.verify();
    EXPECT_EQ(*holder->number, 7);
}

/// Only a real-time thread makes one, so nothing else can have registered its type.
struct Voice {
    explicit Voice(int& count) : ended{count} {}
    ~Voice() { ended += notes.size() == 20 ? 1 : 1000; }
    int& ended;
    Vector<Ref<Node>> notes;
    HashMap<Ref<String>, InteriorRef<long>> names;
    Function<long()> pitch;
    Value value;
    using Fields =
        tenure::Fields<Voice, &Voice::notes, &Voice::names, &Voice::pitch, &Voice::value>;
};

/// Much of what the library offers. Returns whether it all gave the right answers.
bool play(Pair& shared) {
    int ended = 0;
    const bool is_right = scoped([&] {
        auto* const voice = make<Voice>(ended);
        for (long index = 0; index < 20; ++index) {
            voice->notes.push_back(make_list(3, 100));
            scoped([] { make_array<Ref<Node>>(2000); });
        }
        Node* const note = voice->notes[7];
        const Pin pin{note};
        voice->names[make_string("a")] = &note->value;
        voice->pitch = [note] { return note->value; };
        voice->value = note;
        std::swap(shared.first, shared.second);
        return *voice->names.at("a") == 3 && voice->pitch() == 3 &&
               identity_hash(note) == identity_hash(&note->next) &&
               shared.first->value + shared.second->value == 3;
    });
    return is_right && ended == 1;
}

Pair* make_shared_pair() {
    return make_immortal<Pair>(make_immortal<Node>(1), make_immortal<Node>(2));
}

#ifdef TENURE_COUNTS_CALLS
TEST(CallCounts, SeeALockASystemCallAndAPageFault) {
    std::mutex mutex;
    const CallCounts counts = count_calls_in([&] {
        const std::lock_guard lock{mutex};
        getppid();
        *opaque(std::make_unique_for_overwrite<char[]>(64 * mb).get() + 32 * mb) = 1;
    });
    EXPECT_GE(counts.locks, 1);
    EXPECT_GE(counts.page_faults, 1);
    EXPECT_EQ(counts.system_calls.value_or(1), 1);
}

TEST_P(RealTimeThreads, TakeNoLockMakeNoSystemCallAndMeetNoPageFault) {
    Heap heap{flags("-Xmx32m")};
    Pair* const shared = make_shared_pair();
    std::atomic<int> stage{0};
    bool is_right = true;
    CallCounts counts;
    std::jthread thread{[&] {
        const std::function<void()> work = [&] {
            stage = 1;
            scoped([] { make_list(30'000); });
            while (stage != 2) {
                is_right = play(*shared) && is_right;
            }
        };
        count_calls_in([] {});
        const RealTime real_time{heap, mb};
        counts = count_calls_in(work);
    }};
    eventually([&] { return stage == 1; });
    for (int round = 0; round < 5; ++round) {
        const Blocks blocks = hold(4 * mb);
        churn(heap);
        heap.verify();
    }
    stage = 2;
    thread.join();
    EXPECT_TRUE(is_right);
    EXPECT_EQ(counts.locks, 0);
    EXPECT_EQ(counts.page_faults, 0);
    EXPECT_EQ(counts.sleeps, 0);
    EXPECT_EQ(counts.system_calls.value_or(0), 0);
}
#endif

TEST_P(RealTimeThreads, RunOnWhileAllOthersAreStopped) {
    Heap heap{flags()};
    Pair* const shared = make_shared_pair();
    std::atomic<long> rounds{0};
    const std::jthread thread{[&](const std::stop_token& stop) {
        const RealTime real_time{heap, 256 * kb};
        while (!stop.stop_requested()) {
            rounds += play(*shared) ? 1 : 0;
        }
    }};
    ASSERT_TRUE(eventually([&] { return rounds > 0; }));
    const detail::Suspension suspension;
    bool went_on = false;
    internals(heap).policy().inspect([&] {
        const long before = rounds;
        went_on = eventually([&] { return rounds > before + 10; });
    });
    EXPECT_TRUE(went_on);
    EXPECT_GT(heap.stats().scope_freed_bytes, 0U);
}

// Each pause arms these slots again, and must not undo a store that comes in between.
TEST_P(RealTimeThreads, LoseNoStoreToAPause) {
    Heap heap{flags()};
    const std::array nodes{make_immortal<Node>(), make_immortal<Node>(), make_immortal<Node>()};
    const std::array arrays{make_immortal_array<AtomicRef<Node>>(64),
                            make_immortal_array<AtomicRef<Node>>(8200)};
    std::atomic<long> lost{0};
    std::atomic<bool> has_begun{false};
    std::jthread thread{[&](const std::stop_token& stop) {
        const RealTime real_time{heap, kb};
        Node* last = nullptr;
        for (std::size_t turn = 0; !stop.stop_requested(); ++turn) {
            for (auto* const array : arrays) {
                for (std::size_t index = 0; index < 8; ++index) {
                    lost += (*array)[index].exchange(nodes[turn % 3]) != last ? 1 : 0;
                }
            }
            last = nodes[turn % 3];
            has_begun = true;
        }
    }};
    ASSERT_TRUE(eventually([&] { return has_begun.load(); }));
    // A young pause meets a store far less often than a full one does.
    for (std::size_t round = 0; round < scaled(3000); ++round) {
        for (auto* const array : arrays) {
            for (std::size_t index = 0; index < 8; ++index) {
                Node* found = (*array)[index].load();
                (*array)[index].compare_exchange_strong(found, found); // which dirties its card
            }
        }
        round % 16 != 0 ? heap.collect_young() : heap.collect();
    }
    thread = {};
    EXPECT_EQ(lost, 0);
    heap.verify();
}

TEST_P(RealTimeThreads, ThrowOutOfMemoryAndGoOn) {
    Heap heap{flags()};
    Pair* const shared = make_shared_pair();
    Node* const ordinary = make_list(3);
    EXPECT_THROW(static_cast<void>(RealTime{heap, 32 * mb}), OutOfMemory);
    {
        const RealTime real_time{heap, 128 * kb};
        EXPECT_THROW(scoped([] { make_list(10'000); }), OutOfMemory);
        EXPECT_THROW(scoped([] { make_array<char>(SIZE_MAX); }), OutOfMemory);
        EXPECT_THROW(make<Node>(), OutOfMemory);
        EXPECT_TRUE(play(*shared));
    }
    churn(heap);
    EXPECT_TRUE(is_list(ordinary, 3));
}

struct Crate {
    explicit Crate(std::array<char, 4>& own) : log{own} {}
    ~Crate() { log[0] = log[1] == 0 ? 'c' : '?'; }
    struct Item {
        ~Item() {
            if (mark != nullptr) {
                *mark = 'i';
            }
        }
        char* mark = nullptr;
        using Fields = tenure::Fields<Item>;
    };
    std::array<char, 4>& log;
    Vector<Item> items;
    using Fields = tenure::Fields<Crate, &Crate::items>;
};

TEST_P(RealTimeThreads, DestroyAnOwnerBeforeItsElements) {
    Heap heap{flags()};
    const RealTime real_time{heap, 64 * kb};
    std::array<char, 4> log{};
    scoped([&] {
        Vector<Crate::Item> items;
        items.push_back({&log[1]});
        log = {};
        make<Crate>(log)->items = std::move(items);
    });
    EXPECT_STREQ(log.data(), "ci");
}

TEST_P(RealTimeThreads, TakeNoOldWordForAnEscape) {
    Heap heap{flags()};
    const RealTime real_time{heap, 64 * kb};
    void* volatile stale = pointer_to(scoped([] { return address_of(make_array<char>(kb) + 50); }));
    scoped([] { make_array<char>(2 * kb); });
    EXPECT_NE(stale, nullptr);
}

TEST(RealTimeMistakes, EndTheProgramWithAMessage) {
    GTEST_FLAG_SET(death_test_style, "fast");
    const auto run = [](void (*mistake)(Pair & shared)) {
        Heap heap{"-XX:+UseSerialGC -Xmx16m"};
        Pair* const shared = make_immortal<Pair>(make<Node>());
        const RealTime real_time{heap, 64 * kb};
        scoped([&] { mistake(*shared); });
    };
    EXPECT_DEATH(run([](Pair& shared) { opaque(shared.first.get()); }),
                 "read a reference to an ordinary object, in an object of type tenure::test::Pair");
    EXPECT_DEATH(run([](Pair& shared) { shared.first = nullptr; }), "overwrote a reference");
    EXPECT_DEATH(run([](Pair& shared) { shared.second = make<Node>(); }),
                 "tenure::test::Node escaped .* a field");
    EXPECT_DEATH(run([](Pair&) {
                     Pair* const outer = make<Pair>();
                     scoped([&] { outer->first = make<Node>(); });
                 }),
                 "tenure::test::Node escaped .* a field");
    EXPECT_DEATH(run([](Pair&) { scoped([] { return make<Node>(); }); }), "through the result");
    EXPECT_DEATH(run([](Pair&) {
                     Node* local = nullptr;
                     scoped([&] { local = make<Node>(); });
                 }),
                 "through a local variable");
    EXPECT_DEATH(run([](Pair&) {
                     Ref<Node> local;
                     scoped([&] { local = make<Node>(); });
                 }),
                 "through a local variable");
    EXPECT_DEATH(run([](Pair&) { const Root root = make<Node>(); }),
                 "real-time thread made a Root");
    EXPECT_DEATH(run([](Pair& shared) { const Synchronized lock{&shared}; }),
                 "real-time thread locked a monitor");
    EXPECT_DEATH(run([](Pair&) { const Attach attach{*Heap::current()}; }), "tried to attach");
}

} // namespace
} // namespace tenure::test
