// What a scope frees.
#include "scopes.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(Freeing);

int seven() { return 7; }

TEST_P(Freeing, AScopeReturnsItsFunctionsResult) {
    const Heap heap{flags()};
    int number = 0;
    scoped([&] { number = 1; });
    EXPECT_EQ(&scoped([&]() -> int& { return number; }), &number);
    EXPECT_EQ(*scoped([&] { return std::make_unique<int>(number); }), 1);
    EXPECT_EQ(scoped([] { return std::string{make_string("text")->view()}; }), "text");
    EXPECT_EQ(scoped(Escapes::refuse, seven), 7);
    EXPECT_EQ(heap.stats().scope_count, 5U);
}

TEST_P(Freeing, AnEphemeronLetsGoOfAnOrdinaryValueWithItsKey) {
    const Heap heap{flags()};
    const Root owner = make<WeakMap<Ref<Node>, int>>();
    const Root value = make<Node>();
    detail::Cell* const cell =
        scoped([&] { return detail::make_entry_cell(owner, make<Node>(), value); });
    EXPECT_EQ(detail::read_entry_cell(cell), nullptr);
}

TEST_P(Freeing, TheNextScopeUsesTheSameMemory) {
    const Heap heap{flags()};
    const auto first_address = [] { return scoped([] { return address_of(make_list(1)); }); };
    const Address first = first_address();
    EXPECT_EQ(first_address(), first);
    const Stats stats = heap.stats();
    EXPECT_EQ(stats.scope_freed_bytes, 2 * node_bytes);
    EXPECT_EQ(stats.allocated_bytes, 2 * node_bytes);
    EXPECT_EQ(stats.scope_escaped_bytes + stats.used_bytes, 0U);
}

TEST_P(Freeing, ScopesOfAnySizeCauseNoCollection) {
    for (const std::string more : {"", " -XX:-UseTLAB", " -XX:TLABSize=2k"}) {
        Heap heap{flags("-Xms64m -Xmx64m" + more)};
        std::atomic<int> deaths{0};
        for (std::size_t round = 0; round < 100; ++round) {
            scoped([&] {
                const Root nodes = make<Vector<Ref<Node>>>();
                for (std::size_t index = 0; index < round * 7 % 30; ++index) {
                    nodes->push_back(make_list(5, index * 50));
                    make<Mortal>(deaths);
                    make_array<char>(index * 1000);
                }
                ASSERT_TRUE(std::ranges::all_of(*nodes, [](Node* n) { return is_list(n, 5); }));
            });
        }
        EXPECT_EQ(collections_of(heap), 0U) << more;
        EXPECT_EQ(heap.stats().scope_escaped_bytes, 0U) << more;
        EXPECT_LT(heap.stats().used_bytes, 64 * kb) << more;
        heap.verify();
    }
}

TEST_P(Freeing, MostMemoryIsReusedWhenALittleEscapesFromEach) {
    Heap heap{flags("-Xms64m -Xmx64m")};
    constexpr std::size_t rounds = 1000;
    const Root kept = make_array<Ref<Node>>(rounds);
    const auto run = [&] {
        for (std::size_t round = 0; round < rounds; ++round) {
            scoped([&] {
                make_list(1 + round * 37 % 200);
                (*kept)[round] = make_list(2);
                make_list(200);
            });
        }
    };
    run();
    EXPECT_LT(heap.stats().used_bytes, heap.stats().allocated_bytes / 10);
    scoped(run);
    EXPECT_LT(heap.stats().used_bytes, heap.stats().allocated_bytes / 10);
    EXPECT_GT(freed_share(heap), 0.98);
    EXPECT_TRUE(std::ranges::all_of(*kept, [](Node* node) { return is_list(node, 2); }));
    heap.verify();
}

// Each freed piece has a known start, which lies inside an object once the pieces have joined.
TEST_P(Freeing, JoinedPiecesOfFreedMemoryCanBeWalked) {
    Heap heap{flags("-Xmx16m -XX:-UseTLAB")};
    scoped([] {
        // The inner scope leaves two pieces, and the thread goes on in the first.
        scoped([] {
            make_array<char>(5 * kb);
            Array<char>* const between = make_array<char>(5 * kb);
            make_array<char>(5 * kb);
            return between;
        });
    });
    Array<char>* const array = make_array<char>(15 * kb);
    std::ranges::fill(*array, 'x');
    const char* const last = opaque(array->end() - 1);
    heap.verify();
    churn(heap);
    EXPECT_EQ(heap.size_of(last).shallow_bytes, 15 * kb + 16);
}

TEST_P(Freeing, AnOuterScopeFreesWhatEscapedFromAnInnerOne) {
    Heap heap{flags()};
    scoped(Escapes::refuse, [&] {
        Pair* const pair = make<Pair>();
        scoped([&] { scoped([&] { pair->first = make_escapee(); }); });
        pair->second = scoped(make_escapee);
        const Root root = scoped([] { return Root{make_escapee()}; });
        reuse_freed_memory();
        EXPECT_TRUE(is_list(pair->first, 3) && is_list(pair->second, 3) && is_list(root, 3));
    });
    EXPECT_EQ(heap.stats().scope_escaped_bytes, 0U);
    heap.verify();
}

Node* nest(int depth, Escapes innermost) {
    return depth == 1 ? scoped(innermost, [] { return static_cast<Node*>(nullptr); })
                      : scoped([=] { return make<Node>(depth - 1, nest(depth - 1, innermost)); });
}

TEST_P(Freeing, ScopesNestToAnyDepthAndThoseThatRefuseToAStatedOne) {
    const Heap heap{flags()};
    EXPECT_TRUE(is_list(nest(300, Escapes::allow), 299));
    EXPECT_TRUE(is_list(nest(254, Escapes::refuse), 253));
    EXPECT_THROW(nest(255, Escapes::refuse), std::length_error);
}

struct Logged {
    Logged(std::string& to, char own) : log{to}, letter{own} {}
    ~Logged() { log += is_list(list, 2) ? letter : '?'; }
    std::string& log;
    char letter;
    Ref<Node> list = make_list(2);
    using Fields = tenure::Fields<Logged, &Logged::list>;
};

struct Shelf {
    struct Item {
        std::shared_ptr<void> owned;
        using Fields = tenure::Fields<Item>;
    };

    explicit Shelf(std::string& to) : log{to} {}
    ~Shelf() { log += items.at(0).size() == 1 ? 'S' : '?'; }
    std::string& log;
    Vector<Vector<Item>> items;
    using Fields = tenure::Fields<Shelf, &Shelf::items>;
};

TEST_P(Freeing, DestructorsRunAtTheEndOnceAndOwnersFirst) {
    Heap heap{flags()};
    std::string log;
    for (const bool collects : {false, true}) {
        scoped([&] {
            make<Logged>(log, 'a');
            make_pinned<Logged>(log, 'a');
            auto* const shelf = make<Shelf>(log);
            shelf->items.emplace_back().push_back({{nullptr, [&](void*) { log += 'e'; }}});
            if (collects) {
                churn_outside_scopes(heap);
            }
            EXPECT_EQ(log, "");
        });
        EXPECT_THAT(log, testing::MatchesRegex("a*Sea*"));
        EXPECT_EQ(std::exchange(log, "").size(), 4U);
        reclaim(heap);
        EXPECT_EQ(log, "");
    }
}

struct Busy {
    explicit Busy(std::function<void()> own) : action{std::move(own)} {}
    ~Busy() { action(); }
    std::function<void()> action;
    using Fields = tenure::Fields<Busy>;
};

TEST_P(Freeing, ADestructorMayAllocateCollectOpenAScopeAndLetObjectsEscape) {
    Heap heap{flags()};
    std::atomic<int> deaths{0};
    const Root holder = make<Pair>();
    scoped([&] {
        make<Busy>([&] {
            make<Mortal>(deaths);
            scoped([&] { make<Mortal>(deaths); });
            holder->first = make_escapee();
        });
        make<Busy>([&] { churn(heap); });
        make<Mortal>(deaths);
    });
    reclaim(heap);
    EXPECT_EQ(deaths, 3);
    expect_escapee(heap, [&] { return holder->first.get(); });
}

TEST_P(Freeing, AnExceptionEndsAScopeLikeAReturn) {
    const Heap heap{flags()};
    std::atomic<int> deaths{0};
    EXPECT_THROW(scoped(Escapes::refuse,
                        [&] {
                            make<Mortal>(deaths);
                            throw std::runtime_error{"failed"};
                        }),
                 std::runtime_error);
    EXPECT_EQ(deaths, 1);
    EXPECT_EQ(freed_share(heap), 1);
}

TEST_P(Freeing, WeakReferencesToItsObjectsAreCleared) {
    Heap heap{flags()};
    const Root queue = make<ReferenceQueue>();
    const Root map = make<WeakMap<Ref<Node>, Ref<Node>>>();
    for (const bool collects : {false, true}) {
        WeakRoot<Node> weak;
        Root<Phantom<Node>> phantom;
        scoped([&] {
            Node* const node = make_list(3);
            weak = node;
            phantom = make<Phantom<Node>>(node, queue);
            map->emplace(node, make<Node>(0, node));
            if (collects) {
                churn_outside_scopes(heap);
            }
            EXPECT_EQ(weak.get(), node);
        });
        EXPECT_EQ(weak.get(), nullptr);
        EXPECT_EQ(map->size(), 0U);
        reuse_freed_memory();
        churn(heap);
        heap.verify();
        EXPECT_EQ(queue->poll(), phantom.get());
    }
}

TEST_P(Freeing, ItsOwnWeakReferencesLeaveNothingBehind) {
    Heap heap{flags()};
    const Root outside = make_list(3);
    scoped(Escapes::refuse, [&] {
        make<Weak<Node>>(outside);
        make<Soft<Node>>(make_list(2));
        make<WeakMap<Ref<Node>, Ref<Node>>>()->emplace(outside, make_list(2));
    });
    EXPECT_EQ(freed_share(heap), 1);
    expect_escapee(heap, [&] { return outside.get(); });
}

TEST_P(Freeing, RootsMonitorsAndFunctionsThatEndInsideAreNoEscapes) {
    Heap heap{flags()};
    const Root outside = make_list(3);
    scoped(Escapes::refuse, [&] {
        Root<Node> root;
        for (int round = 0; round < 1000; ++round) {
            root = make_list(1);
            const Synchronized lock{root};
            const Root part = &root->value;
        }
        Node* const own = root;
        Node* const older = outside;
        const Function<long()> sum = [own, older] { return own->value + older->value; };
        EXPECT_EQ(sum(), 4);
    });
    EXPECT_GT(freed_share(heap), 0.99);
    expect_escapee(heap, [&] { return outside.get(); });
}

TEST_P(Freeing, AScopeThatOutgrowsItsRoomGoesOnInTheOrdinaryHeap) {
    Heap heap{flags("-Xmx8m")};
    for (const Escapes escapes : {Escapes::allow, Escapes::refuse}) {
        scoped(escapes, [&] {
            Node* const early = make_list(3);
            make_garbage(20 * mb);
            const std::uint64_t freed = heap.stats().scope_freed_bytes;
            scoped([] { make_list(1); });
            EXPECT_GT(heap.stats().scope_freed_bytes, freed);
            EXPECT_TRUE(is_list(early, 3));
        });
    }
    heap.verify();
}

TENURE_SUITE_FOR(LargeScopes,
                 only({Collector::serial, Collector::parallel, Collector::cms, Collector::g1}));

TEST_P(LargeScopes, MayPassEdenUpToTheSizeOfTheOldGeneration) {
    Heap heap{self_sizing("-Xmx512m")};
    const Blocks old = hold(24 * mb);
    heap.collect();
    const std::uint64_t before = collections_of(heap);
    scoped([] { make_garbage(22 * mb); });
    EXPECT_EQ(collections_of(heap), before);
    scoped([] { make_garbage(scaled(300 * mb)); });
    EXPECT_LT(heap.stats().committed_bytes, 200 * mb);
}

TEST_P(Freeing, TheLogAndAFlagSayWhatEscaped) {
    testing::internal::CaptureStdout();
    {
        const Heap heap{flags("-Xmx16m -Xlog:gc -XX:+PrintScopeEscapes")};
        const Root holder = make<Pair>();
        scoped([&] {
            make_array<char>(20 * kb);
            holder->first = make_list(512);
        });
        opaque(scoped([] { return make<Pair>(); }));
    }
    const std::string text = testing::internal::GetCapturedStdout();
    EXPECT_THAT(text, testing::HasSubstr("Scopes: 2, Freed 20K, Escaped 12K"));
    EXPECT_THAT(text, testing::ContainsRegex("12288 +512  tenure::test::Node, through a field.*\n"
                                             ".* 1  tenure::test::Pair, through the result"));
}

} // namespace
} // namespace tenure::test
