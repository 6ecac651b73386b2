#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <cstring>
#include <random>
#include <unordered_set>

namespace tenure::test {
namespace {

TENURE_SUITE(InteriorRefs);
TENURE_SUITE_FOR(InteriorRefDeaths, only({Collector::g1}));

struct Entity {
    virtual void tick() {}
    long id = 1;

protected:
    ~Entity() = default;
};
struct Observer {
    virtual long notify() = 0;

protected:
    ~Observer() = default;
};
struct Player final : Entity, Observer {
    long notify() override { return health; }
    long health = 42;
    using Fields = tenure::Fields<Player>;
};

struct PartHolder {
    InteriorRef<Observer> observer;
    InteriorRef<const long> member;
    InteriorRef<char> element, end;
    using Fields = tenure::Fields<PartHolder, &PartHolder::observer, &PartHolder::member,
                                  &PartHolder::element, &PartHolder::end>;
};

std::uint64_t copy_of_header(const void* object) {
    std::uint64_t header = 0;
    std::memcpy(&header, opaque(static_cast<const char*>(object)) - sizeof header, sizeof header);
    return header;
}

template <class Handle>
const void* object_of(const Handle& handle) {
    return detail::HandleAccess::in(handle).object;
}

TEST_P(InteriorRefs, KeepTheirObjectsAliveAndFollowThem) {
    Heap heap{flags("-Xmx32m")};
    const Root parts = make<PartHolder>();
    heap.collect(Stacks::ignore);
    for (const std::size_t length : {std::size_t{8}, 20 * kb, 2 * mb}) {
        const Address before = out_of_line([&] {
            make_garbage(kb);
            parts->observer = make<Player>();
            parts->member = &make<Player>()->health;
            Array<char>& text = *make_array<char>(length);
            text[length - 3] = 'x';
            parts->element = &text[length - 3];
            parts->end = text.end();
            return address_of(parts->observer);
        });
        churn(heap, Stacks::ignore);
        heap.verify();
        if (heap.collector() == Collector::parallel) {
            EXPECT_NE(address_of(parts->observer), before);
        }
        EXPECT_EQ(parts->observer->notify(), 42);
        EXPECT_EQ(*parts->member, 42);
        EXPECT_EQ(*parts->element, 'x');
        EXPECT_EQ(parts->end, parts->element.get() + 3);
    }
}

TEST_P(InteriorRefs, ConvertToAndFromOtherHandles) {
    Heap heap{flags()};
    const Root<Player> player = make<Player>();
    const Root<Observer> by_root = player;
    const Root<Observer> by_pointer = opaque<Observer>(player);
    Root<const Observer> assigned;
    assigned = InteriorRef<Observer>{Ref{player.get()}};
    churn(heap, Stacks::ignore);

    Observer* const observer = player;
    const InteriorRef copy = by_root;
    EXPECT_EQ(by_root.get(), observer);
    EXPECT_EQ(by_pointer.get(), observer);
    EXPECT_EQ(assigned.get(), observer);
    EXPECT_EQ(copy, player);
    EXPECT_EQ(ref_cast<Player>(copy), player);
    EXPECT_EQ(dynamic_ref_cast<Entity>(by_root), player);
    EXPECT_EQ(dynamic_ref_cast<Player>(observer), player);
    EXPECT_EQ(dynamic_ref_cast<Player>(Ref<Entity>{}), nullptr);
    EXPECT_EQ(InteriorRef<Observer>{opaque<Player>(nullptr)}.get(), nullptr);
    EXPECT_EQ(Root<Observer>{Root<Player>{}}.get(), nullptr);
}

TEST_P(InteriorRefs, ARootToAPartIsNullAfterItsHeap) {
    Root<Observer> observer;
    {
        const Heap heap{flags()};
        observer = make<Player>();
    }
    const Heap next{flags()};
    EXPECT_EQ(observer.get(), nullptr);
}

TEST_P(InteriorRefs, CopiedHeadersInAnArrayDoNotFoolThem) {
    Heap heap{flags()};
    const Root words = make_array<std::uint64_t>(64);
    for (std::size_t index = 0; index < words->size(); index += 2) {
        (*words)[index] = copy_of_header(words);
        (*words)[index + 1] = 3; // its length
    }
    for (const std::size_t index : {1, 2, 33, 63}) {
        heap.collect_young();
        EXPECT_EQ(object_of(InteriorRef{&(*words)[index]}), words);
        EXPECT_EQ(object_of(Root{&(*words)[index]}), words);
    }
}

struct Embedded {
    Ref<Embedded> next;
    long number = 0;
    Ref<Embedded> previous;
    using Fields = tenure::Fields<Embedded, &Embedded::next, &Embedded::previous>;
};
template <int Kind>
struct Disguise {
    std::uint64_t word = 0;
    Embedded inner;
    using Fields = tenure::Fields<Disguise, &Disguise::inner>;
};

// The first Root learns that no type holds an Embedded, which each new type then puts in doubt.
struct Vertex {
    float x, y, z;
};

TEST_P(InteriorRefs, AnEndThatPaddingFollowsBelongsToItsArray) {
    Heap heap{flags()};
    auto& decoy = *make_array<std::uint64_t>(2);
    const Root vertices = make_array<Vertex>(3);
    std::memcpy(decoy.data(), reinterpret_cast<const char*>(opaque(vertices.get())) - 8, 8);
    decoy[1] = 100; // the length that this copy of a header claims
    const Root<Vertex> end = vertices->end();
    heap.verify();
    heap.collect(Stacks::ignore);
    EXPECT_EQ(end.get(), vertices->end());
}

TEST_P(InteriorRefs, AMemberAfterItsOwnTypesHeaderIsStillAMember) {
    Heap heap{flags()};
    const Root alone = make<Embedded>();
    auto* const outer = make<Disguise<0>>();
    outer->word = copy_of_header(alone);
    const Root member = &outer->inner;
    EXPECT_EQ(object_of(member), outer);

    Array<Disguise<1>>& array = *make_array<Disguise<1>>(100);
    array[99].word = copy_of_header(alone);
    const Root element = &array[99].inner;
    EXPECT_EQ(object_of(element), &array);
    EXPECT_EQ(object_of(Root{alone.get()}), alone);
    churn(heap, Stacks::ignore);
    heap.verify();
}

TEST_P(InteriorRefs, AreExactBesideOtherThreadsAndCollections) {
    Heap heap{flags("-Xmx16m -Xmn2m")};
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (unsigned seed = 0; seed < 3; ++seed) {
        threads.push_back(attached_thread(heap, [seed] {
            std::mt19937_64 random{seed};
            std::vector<Root<Array<std::uint64_t>>> arrays(200);
            for (int step = 0; step < 10'000; ++step) {
                auto* const fresh = make_array<std::uint64_t>(1 + random() % 100);
                std::ranges::generate(*fresh, std::ref(random));
                arrays[random() % arrays.size()] = fresh;
                if (Array<std::uint64_t>* const array = arrays[random() % arrays.size()]) {
                    const InteriorRef part = array->data() + random() % (array->size() + 1);
                    ASSERT_EQ(object_of(part), array);
                }
            }
        }));
    }
    heap.collect();
    const Blocking blocking;
    threads.clear();
}

TEST_P(InteriorRefs, RootsHashTheSameAfterTheirObjectsMove) {
    Heap heap{flags()};
    const Root player = make<Player>();
    const std::unordered_set<Root<long>> members{&player->id, &player->health, nullptr};
    const std::size_t hash = std::hash<Root<Player>>{}(player);
    churn(heap, Stacks::ignore);
    EXPECT_EQ(std::hash<Root<Player>>{}(player.get()), hash);
    EXPECT_EQ(members.size(), 3);
    EXPECT_TRUE(members.contains(&player->health));
    EXPECT_FALSE(members.contains(&make<Player>()->health));
}

TEST_P(InteriorRefs, HandlesAreFoundResetAndSwappedLikePointers) {
    const Heap heap{flags()};
    Player* const player = make<Player>();
    std::array<Ref<Entity>, 3> refs{make<Player>(), player, nullptr};
    std::vector<Root<Observer>> roots{player, nullptr, player};
    EXPECT_EQ(std::ranges::find(refs, player), &refs[1]);
    EXPECT_EQ(std::ranges::find(refs, nullptr), &refs[2]);
    EXPECT_EQ(std::ranges::find(refs, Root{player}), &refs[1]);
    EXPECT_EQ(std::ranges::count(roots, player), 2);
    // It has the constraints of ranges::remove, which Clang 14 cannot compile with libstdc++.
    std::array<Entity*, 3> others{};
    EXPECT_EQ(std::ranges::remove_copy(refs, others.begin(), player).out, &others[2]);

    swap(roots[0], roots[1]);
    EXPECT_EQ(roots[0], nullptr);
    EXPECT_EQ(roots[1], player);
    InteriorRef<Observer> part = player;
    InteriorRef<Observer> other;
    std::ranges::swap(part, other);
    EXPECT_EQ(other, player);
    other.reset();
    roots[1].reset();
    refs[0].reset();
    EXPECT_FALSE(part || other || roots[1] || refs[0]);
    EXPECT_EQ(roots[2] ? roots[2] : nullptr, player);
    EXPECT_EQ(refs[0] ? refs[0] : nullptr, nullptr);
}

TEST_P(InteriorRefDeaths, APointerToNoObjectStops) {
    const auto point_at_a_local = [] {
        const Heap heap{flags()};
        long local = 0;
        [[maybe_unused]] const InteriorRef ref = &local;
    };
    EXPECT_DEATH(point_at_a_local(), "an InteriorRef was pointed at .* not in the heap");
}

} // namespace
} // namespace tenure::test
