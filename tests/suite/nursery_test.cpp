// Objects that never move are born young, and die or grow old where they are.
#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <mutex>
#include <random>
#include <set>
#include <string>

namespace tenure::test {
namespace {

TENURE_SUITE(Nursery);

struct Census {
    std::atomic<long> made{0};
    std::atomic<long> destroyed{0};
    std::atomic<long> damaged{0};
};

/// Its destructor checks all that it refers to.
struct Witness {
    Witness(Census& counts, long number)
        : census{counts}, name{std::to_string(number)}, movable{make<Node>(number)} {
        ++census.made;
    }
    ~Witness() {
        census.damaged += is_whole() && (other == nullptr || other->movable->value >= 0) ? 0 : 1;
        ++census.destroyed;
    }
    Witness(const Witness&) = delete;
    Witness& operator=(const Witness&) = delete;

    [[nodiscard]] bool is_whole() const { return name == std::to_string(movable->value); }

    Census& census;
    std::string name;
    Ref<Node> movable;
    Ref<Witness> other;
    using Fields = tenure::Fields<Witness, &Witness::movable, &Witness::other>;
};

Witness* chain_of_witnesses(Census& census, long length) {
    Witness* head = nullptr;
    for (long i = 0; i < length; ++i) {
        auto* const next = make<Witness>(census, i);
        next->other = std::exchange(head, next);
    }
    return head;
}

/// Young collections promote a chain that fills several regions.
void age_nursery(Heap& heap) {
    for (int i = 0; i < 4; ++i) {
        heap.collect_young();
    }
}

TEST_P(Nursery, OneYoungCollectionFindsTheDeadAndTheNextFreesThem) {
    Census census;
    Heap heap{flags("-Xms64m -Xmx64m")};
    out_of_line([&] { chain_of_witnesses(census, 10'000); });
    heap.collect_young(Stacks::ignore);
    heap.run_finalizers();
    EXPECT_EQ(census.destroyed, 10'000);
    EXPECT_EQ(census.damaged, 0);
    heap.collect_young(Stacks::ignore);
    EXPECT_LT(heap.stats().used_bytes, 16 * kb);
    EXPECT_EQ(heap.stats().old_collections, 0U);
}

TEST_P(Nursery, ThoseThatWaitForTheirDestructorsStayWhole) {
    Census census;
    Heap heap{flags("-Xmx32m -XX:-UseFinalizerThread -XX:+VerifyAfterGC")};
    out_of_line([&] { chain_of_witnesses(census, 10'000); });
    for (int i = 0; i < 6; ++i) {
        heap.collect_young(Stacks::ignore);
        make_garbage(mb);
    }
    EXPECT_EQ(census.destroyed, 0);
    heap.run_finalizers();
    EXPECT_EQ(census.destroyed, 10'000);
    EXPECT_EQ(census.damaged, 0);
}

TEST_P(Nursery, SurvivorsArePromotedWhereTheyAre) {
    Census census;
    Heap heap{flags("-Xms64m -Xmx64m -XX:+VerifyAfterGC")};
    Root<Witness> head = out_of_line([&] { return Root{chain_of_witnesses(census, 20'000)}; });
    const Address before = out_of_line([&] { return address_of(head->other); });
    age_nursery(heap);
    out_of_line([&] {
        EXPECT_EQ(address_of(head->other), before);
        for (Witness* witness = head; witness != nullptr; witness = witness->other) {
            witness->movable = make<Node>(witness->movable->value);
        }
    });
    make_garbage(mb);
    head = nullptr;
    heap.collect_young(Stacks::ignore);
    heap.run_finalizers();
    EXPECT_LT(census.destroyed, 5000) << "most are old";
    reclaim(heap);
    EXPECT_EQ(census.destroyed, 20'000);
    EXPECT_EQ(census.damaged, 0);
}

struct Patient {
    Patient(Heap& heap, Census& census)
        : neighbours{chain_of_witnesses(census, 10'000)}, late{(age_nursery(heap),
                                                                make<Node>(42))} {}
    std::mutex cannot_be_copied;
    Ref<Witness> neighbours;
    Ref<Node> late;
    using Fields = tenure::Fields<Patient, &Patient::neighbours, &Patient::late>;
};

TEST_P(Nursery, AnObjectThatIsPromotedInItsConstructorKeepsWhatItStoresLater) {
    Census census;
    Heap heap{flags("-Xms64m -Xmx64m")};
    make<Witness>(census, 0); // so that the next is made inline, with nothing to watch over it
    const Root<Patient> patient = out_of_line([&] { return Root{make<Patient>(heap, census)}; });
    heap.collect_young(Stacks::ignore);
    heap.verify();
    make_garbage(8 * mb);
    EXPECT_EQ(patient->late->value, 42);
}

TEST_P(Nursery, WhatOnlyAQueuedObjectRefersToIsDestroyedAfterCollectAndRunFinalizers) {
    Census census;
    Heap heap{flags("-Xms64m -Xmx64m -XX:-UseFinalizerThread")};
    out_of_line([&] { make<Witness>(census, 1)->other = make_pinned<Witness>(census, 2); });
    heap.collect_young(Stacks::ignore);
    heap.collect(Stacks::ignore);
    scrub_stack();
    heap.run_finalizers();
    EXPECT_EQ(census.destroyed, 2);
}

TEST_P(Nursery, OneCollectFindsYoungAndOldTogether) {
    Census census;
    Heap heap{flags("-Xms64m -Xmx64m")};
    out_of_line([&] {
        auto* const old = make_pinned<Witness>(census, 2);
        make<Witness>(census, 1)->other = old;
        old->other = make<Witness>(census, 3);
    });
    heap.collect(Stacks::ignore);
    const std::uint64_t collections = heap.stats().old_collections;
    heap.run_finalizers();
    EXPECT_EQ(census.destroyed, 3);
    EXPECT_EQ(heap.stats().old_collections, collections);
}

TEST_P(Nursery, ConcurrentCyclesFreeADeadCycleThroughALoneYoungObject) {
    Census census;
    Heap heap{flags("-Xms64m -Xmx64m -XX:+ExplicitGCInvokesConcurrent")};
    out_of_line([&] {
        auto* const old = make_pinned<Witness>(census, 1);
        old->other = make<Witness>(census, 2);
        old->other->other = old;
    });
    for (int cycle = 0; cycle < 4; ++cycle) {
        heap.collect(Stacks::ignore);
    }
    heap.run_finalizers();
    EXPECT_EQ(census.destroyed, 2);
}

struct Fickle {
    Fickle(std::atomic<int>& count, bool throws) : mortal{count} {
        if (throws) {
            throw std::runtime_error{"no"};
        }
    }
    Mortal mortal;
    using Fields = tenure::Fields<Fickle>;
};

TEST_P(Nursery, AThrowingConstructorOwesNoDestructor) {
    std::atomic<int> deaths = 0;
    {
        const Heap heap{flags()};
        for (int i = 0; i < 1000; ++i) {
            try {
                make<Fickle>(deaths, i % 100 == 99);
            } catch (const std::runtime_error&) {
                --deaths; // its member was destroyed at once
            }
        }
    }
    EXPECT_EQ(deaths, 990);
}

// Each thread replaces random entries of a table, so a few objects of each region last for long.
TEST_P(Nursery, RandomLifetimesOnSeveralThreads) {
    Census census;
    {
        Heap heap{flags("-Xmx16m -XX:FinalizerThreads=2")};
        const auto work = [&](unsigned seed) {
            std::mt19937 random{seed};
            auto& table = *make_array<Ref<Witness>>(4000);
            for (long i = 0, steps = static_cast<long>(scaled(300'000)); i < steps; ++i) {
                auto* const witness = make<Witness>(census, i);
                Ref<Witness>& entry = table[random() % table.size()];
                if (entry != nullptr) {
                    ASSERT_TRUE(entry->is_whole());
                    entry->movable = make<Node>(entry->movable->value);
                    witness->other = entry;
                }
                if (random() % 8 == 0) {
                    witness->other = nullptr;
                    entry = witness;
                }
            }
        };
        const std::jthread other = attached_thread(heap, [&] { work(1); });
        work(2);
        heap.verify();
    }
    EXPECT_EQ(census.destroyed, census.made);
    EXPECT_EQ(census.damaged, 0);
}

TEST_P(Nursery, TheGapsBetweenOldObjectsAreFilledBeforeTheHeapGrows) {
    Census census;
    Heap heap{flags("-Xmx32m")};
    auto& table = *make_array<Ref<Witness>>(60'000);
    for (int round = 0; round < 4; ++round) {
        for (std::size_t i = 0; i < table.size(); ++i) {
            if (round == 0 || i % 4 != 0) {
                table[i] = make<Witness>(census, 1);
            }
        }
        age_nursery(heap);
        for (std::size_t i = 0; i < table.size(); ++i) {
            table[i] = i % 4 == 0 ? table[i].get() : nullptr;
        }
        for (int i = 0; i < 2; ++i) {
            heap.collect();
            heap.run_finalizers();
        }
    }
    std::size_t in_gaps = 0;
    std::set<std::uintptr_t> pages;
    const auto page_of = [](const void* object) {
        return reinterpret_cast<std::uintptr_t>(object) / (4 * kb);
    };
    for (std::size_t i = 0; i < table.size(); i += 4) {
        pages.insert(page_of(table[i]));
    }
    for (std::size_t i = 0; i < table.size(); ++i) {
        if (i % 4 != 0) {
            table[i] = make<Witness>(census, 1);
            in_gaps += pages.count(page_of(table[i]));
        }
        if (i % 10'000 == 0) {
            heap.collect_young();
        }
    }
    EXPECT_GT(in_gaps, table.size() / 4);
}

/// Returns from its destructor only once another has begun, or after many attempts.
struct Sociable {
    ~Sociable() {
        ++inside;
        for (int i = 0; i < 20 && most < 2; ++i) {
            most = std::max(most.load(), inside.load());
            std::this_thread::sleep_for(std::chrono::microseconds{100});
        }
        --inside;
    }
    static inline std::atomic<int> inside;
    static inline std::atomic<int> most;
    using Fields = tenure::Fields<Sociable>;
};

TEST_P(Nursery, DestructorsShareThreadsOnlyIfAFlagAsks) {
    const auto most_at_once = [&](const char* threads, int count) {
        Sociable::most = 0;
        Heap heap{flags(std::string{"-Xmx16m "} + threads)};
        out_of_line([&] {
            for (int i = 0; i < count; ++i) {
                make<Sociable>();
            }
        });
        reclaim(heap);
        return Sociable::most.load();
    };
    EXPECT_EQ(most_at_once("", 10), 1);
    EXPECT_EQ(most_at_once("-XX:FinalizerThreads=2", 5000), 2);
}

class MadeByFactory {
    friend Access;
    explicit MadeByFactory(int value) : number{value} {}

public:
    int number;
};

TEST_P(Nursery, MakeCallsThePrivateConstructorOfAFriend) {
    const Heap heap{flags()};
    EXPECT_EQ(make<MadeByFactory>(7)->number, 7);
    EXPECT_EQ(make_pinned<MadeByFactory>(8)->number, 8);
}

} // namespace
} // namespace tenure::test
