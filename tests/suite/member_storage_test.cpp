#include "support/collector_test.hpp"
#include "support/objects.hpp"

// The elements of a member container outlive the destructor of the object around it.

namespace tenure::test {
namespace {

TENURE_SUITE(MemberElements);

struct LineTally {
    std::atomic<int> alive{0};
    std::atomic<int> seen_whole{0};
    std::atomic<int> seen_destroyed{0};
} line_tally;

struct Line {
    Line() noexcept { ++line_tally.alive; }
    Line(const Line& /*other*/) : Line{} {}
    Line& operator=(const Line&) = default;
    ~Line() {
        --line_tally.alive;
        destroyed = true;
    }

    void look() const { ++(destroyed ? line_tally.seen_destroyed : line_tally.seen_whole); }

    volatile bool destroyed = false;
    using Fields = tenure::Fields<Line>;
};

static_assert(std::is_trivially_destructible_v<Vector<Line>> && detail::moves<Vector<Line>> &&
              detail::moves<HashMap<int, Line>>);

void look_at(const Line& line) { line.look(); }

template <class T>
void look_at(const Vector<T>& elements) {
    for (const T& element : elements) {
        look_at(element);
    }
}

template <class T>
void look_at(const HashMap<int, T>& entries) {
    for (const auto& entry : entries) {
        look_at(entry.second);
    }
}

template <class T>
void look_at(const Deque<T>& elements) {
    for (const T& element : elements) {
        look_at(element);
    }
}

template <class T>
void look_at(const Map<int, T>& entries) {
    for (const auto& entry : entries) {
        look_at(entry.second);
    }
}

/// Reads its member in its destructor.
template <class Container>
struct Flusher {
    Flusher() = default;
    explicit Flusher(Container given) : member{std::move(given)} {}
    Flusher(const Flusher&) = default;
    Flusher& operator=(const Flusher&) = default;
    ~Flusher() { look_at(member); }

    friend void look_at(const Flusher& flusher) { look_at(flusher.member); }

    Container member;
    using Fields = tenure::Fields<Flusher, &Flusher::member>;
};

using Lines = Vector<Line>;

/// Makes 100 owners with `make_one`, once for a collection and once for the heap's end.
template <class Make>
void expect_elements_outlive_owners(const std::string& flags, Make make_one) {
    for (const bool collected : {true, false}) {
        line_tally.alive = 0;
        line_tally.seen_destroyed = 0;
        {
            Heap heap{flags};
            for (int i = 0; i < 100; ++i) {
                make_one();
            }
            line_tally.seen_whole = 0;
            if (collected) {
                heap.collect(Stacks::ignore);
                heap.run_finalizers();
                EXPECT_EQ(line_tally.alive, 0) << "one collection is enough";
            }
        }
        EXPECT_EQ(line_tally.alive, 0);
        EXPECT_GE(line_tally.seen_whole, 100);
        EXPECT_EQ(line_tally.seen_destroyed, 0);
    }
}

TEST_P(MemberElements, OfAVectorOutliveItsOwnerWhicheverWasMadeFirst) {
    expect_elements_outlive_owners(flags(), [] { make<Flusher<Lines>>(Lines(2)); });
    expect_elements_outlive_owners(flags(), [] { make<Flusher<Lines>>()->member.resize(2); });
}

TEST_P(MemberElements, OfAHashMapOutliveItsOwner) {
    using Table = HashMap<int, Line>;
    expect_elements_outlive_owners(flags(), [] { make<Flusher<Table>>(Table{{1, Line{}}}); });
}

TEST_P(MemberElements, OfEveryNodeOfAMapAndEveryBlockOfADequeOutliveItsOwner) {
    expect_elements_outlive_owners(flags("-Xmx64m"), [] {
        Map<int, Line> map;
        for (int key = 0; key < 1200; ++key) {
            map[key * 7 % 1200];
        }
        make<Flusher<Map<int, Line>>>(std::move(map));
    });
    expect_elements_outlive_owners(flags(), [] { make<Flusher<Deque<Line>>>(Deque<Line>(1200)); });
}

TEST_P(MemberElements, OfNestedContainersOutliveEveryOwnerAroundThem) {
    // The inner storage is made first, and some of the storage in between has no destructor.
    using Inner = Flusher<Vector<Lines>>;
    using Outer = HashMap<int, Vector<Inner>>;
    expect_elements_outlive_owners(flags(), [] {
        Inner inner{Vector<Lines>{Lines(1)}};
        Vector<Inner> list(1);
        list[0].member = std::move(inner.member);
        Outer outer;
        outer[1] = std::move(list);
        make<Flusher<Outer>>(std::move(outer));
    });
}

struct Subtree {
    Subtree() = default;
    Subtree(const Subtree&) = default;
    Subtree& operator=(const Subtree&) = default;
    ~Subtree() {
        for (const Subtree& child : children) {
            child.line.look();
        }
    }

    Line line;
    Vector<Subtree> children;
    using Fields = tenure::Fields<Subtree, &Subtree::children>;
};

TEST_P(MemberElements, OfADeepTreeAreDestroyedFromTheTopWithoutRecursion) {
    line_tally.alive = 0;
    line_tally.seen_destroyed = 0;
    Heap heap{flags("-Xmx64m")};
    Subtree* const top = make<Subtree>();
    for (int depth = 0; depth < 50'000; ++depth) {
        Vector<Subtree> level;
        level.reserve(1);
        level.resize(1);
        level[0].children.swap(top->children);
        top->children.swap(level);
    }
    heap.collect(Stacks::ignore);
    heap.run_finalizers();
    EXPECT_EQ(line_tally.alive, 0);
    EXPECT_EQ(line_tally.seen_destroyed, 0);
}

TEST_P(MemberElements, OfADeepTreeThatIsAssignedOverDoNotOverflowTheStack) {
    line_tally.alive = 0;
    Heap heap{flags("-Xmx128m")};
    Subtree* const top = make<Subtree>();
    for (int depth = 0; depth < 100'000; ++depth) {
        Vector<Subtree> level(1);
        level[0].children.swap(top->children);
        top->children.swap(level);
    }
    top->children = {};
    reclaim(heap);
    EXPECT_EQ(line_tally.alive, 0);
}

struct Bough {
    Vector<Bough> children;
    std::string name;
};

// Assigning `children` comes first, and must leave the source's `name` whole.
TEST_P(MemberElements, CanBeAssignedOverTheirOwner) {
    const Heap heap{flags()};
    Bough& top = *make<Bough>();
    top.children.emplace_back().name = "the only child of the top";
    top = top.children[0];
    EXPECT_EQ(top.name, "the only child of the top");
}

TEST_P(MemberElements, OfAVectorThatWasMovedIntoItselfAreStillDestroyed) {
    line_tally.alive = 0;
    Heap heap{flags()};
    Vector<Subtree> ring(1);
    ring[0].children.swap(ring);
    heap.collect(Stacks::ignore);
    heap.run_finalizers();
    EXPECT_EQ(line_tally.alive, 0);
}

/// Empties its members in its destructor, when their storage is dead too.
struct Drainer {
    Drainer() {
        for (int key = 0; key < 600; ++key) {
            map[key];
        }
    }
    Drainer(const Drainer&) = delete;
    Drainer& operator=(const Drainer&) = delete;
    ~Drainer() {
        map.erase(map.begin(), map.end());
        deque.clear();
    }

    Map<int, Line> map;
    Deque<Line> deque = Deque<Line>(2000);
    using Fields = tenure::Fields<Drainer, &Drainer::map, &Drainer::deque>;
};

TEST_P(MemberElements, ThatTheirOwnerErasesAreDestroyedOnce) {
    line_tally.alive = 0;
    Heap heap{flags()};
    make<Drainer>();
    make<Drainer>()->deque.clear();
    // Storage that a destructor has let go of is found by the second collection.
    reclaim(heap);
    heap.run_finalizers();
    EXPECT_EQ(line_tally.alive, 0);
}

struct Testator {
    explicit Testator(Lines* given) : heir{given} {}
    Testator(const Testator&) = delete;
    Testator& operator=(const Testator&) = delete;
    ~Testator() { *heir = std::move(lines); }

    Ref<Lines> heir;
    Lines lines = Lines(3);
    using Fields = tenure::Fields<Testator, &Testator::heir, &Testator::lines>;
};

TEST_P(MemberElements, ThatADestructorMovesOutLiveOn) {
    line_tally.alive = 0;
    line_tally.seen_whole = 0;
    Heap heap{flags()};
    Root heir = make<Lines>();
    make<Testator>(heir);
    reclaim(heap);
    look_at(*heir);
    EXPECT_EQ(line_tally.seen_whole, 3);
    heir = nullptr;
    reclaim(heap);
    EXPECT_EQ(line_tally.alive, 0);
}

TEST_P(MemberElements, ThatAStackPointsToSurviveTheirOwner) {
    line_tally.seen_destroyed = 0;
    line_tally.seen_whole = 0;
    Heap heap{flags()};
    Root owner = make<Flusher<Lines>>(Lines(1));
    const Line* const line = out_of_line([&] { return owner->member.data(); });
    const Pin pin{line};
    owner = nullptr;
    scrub_stack();
    heap.collect();
    heap.run_finalizers();
    line->look();
    EXPECT_EQ(line_tally.seen_destroyed, 0);
}

} // namespace
} // namespace tenure::test
