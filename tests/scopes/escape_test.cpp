// What escapes from a scope stays valid, or is refused.
#include "routes.hpp"
#include "support/sanitizers.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <filesystem>

namespace tenure::test {
namespace {

TENURE_SUITE(Escaping);

TEST_P(Escaping, ByAnyRouteStaysValid) {
    for (const EscapeRoute& route : escape_routes) {
        SCOPED_TRACE(route.name);
        Heap heap{flags("-Xmx16m -XX:MaxScopeSize=8m")};
        const Root escaped = route.run(heap, Escapes::allow);
        scrub_stack();
        expect_escapee(heap, [&] { return escaped.get(); });
    }
}

TEST_P(Escaping, FromANestedScopeByAnyRouteStaysValid) {
    Heap heap{flags("-Xmx16m -XX:MaxScopeSize=8m")};
    for (const EscapeRoute& route : escape_routes) {
        // A finalizer's object is no garbage while its scope is open.
        if (route.name != std::string_view{"Finalizer"}) {
            SCOPED_TRACE(route.name);
            const Root escaped = scoped([&] { return route.run(heap, Escapes::allow); });
            expect_escapee(heap, [&] { return escaped.get(); });
        }
    }
}

TEST(Refusing, IsRefusedWithItsTypeAndRoute) {
    GTEST_FLAG_SET(death_test_style, "fast");
    for (const EscapeRoute& route : escape_routes) {
        const auto run = [&] {
            Heap heap{"-XX:+UseSerialGC -Xmx16m -XX:MaxScopeSize=8m"};
            route.run(heap, Escapes::refuse);
        };
        EXPECT_DEATH(run(), std::string{"an object of type tenure::.* escaped .*, through "} +
                                route.message)
            << route.name;
    }
}

TEST(Refusing, FromAnInnerScopeIsRefusedOnlyByTheScopesThatItLeaves) {
    const auto run = [] {
        const Heap heap{"-XX:+UseSerialGC -Xmx16m"};
        Pair* const outside = make<Pair>();
        scoped(Escapes::refuse, [&] { scoped([&] { outside->first = make<Node>(); }); });
    };
    EXPECT_DEATH(run(), "type tenure::test::Node escaped");
}

TEST_P(Escaping, AnOldWordThatPointsToReusedMemoryIsNotRefused) {
    const Heap heap{flags()};
    const Address address = scoped([] { return address_of(make<Node>()); });
    void* volatile stale = pointer_to(address);
    scoped(Escapes::refuse, [&] { EXPECT_EQ(address_of(make<Node>()), address); });
    EXPECT_EQ(address_of(stale), address);
}

TEST_P(Escaping, AnInternedStringStays) {
    Heap heap{flags("-Xmx16m -XX:+UseStringDeduplication")};
    const Address first = scoped([] { return address_of(intern("a name")); });
    reuse_freed_memory();
    EXPECT_EQ(address_of(intern("a name")), first);
    EXPECT_EQ(*intern("a name"), "a name");
}

TEST_P(Escaping, MoreThanItsRoomStaysValid) {
    Heap heap{flags("-Xmx16m -XX:MaxScopeSize=1k")};
    const Root list = scoped([] { return make_list(1000); });
    reuse_freed_memory();
    EXPECT_TRUE(is_list(list, 1000));
}

TEST_P(Escaping, ScannedMemoryKeepsAllOnlyWhileItExists) {
    using Nodes = std::vector<Node*, scanned_allocator<Node*>>;
    // In a process of its own, since scanned memory changes how any later heap is collected.
    const auto run = [] {
        Heap heap{flags()};
        for (const bool is_made_inside : {false, true}) {
            const auto nodes = std::make_unique<Nodes>(is_made_inside ? 0 : 1);
            scoped([&] { nodes->assign(1, make_escapee()); });
            const Root list = nodes->front();
            Nodes{}.swap(*nodes);
            expect_escapee(heap, [&] { return list.get(); });
        }
        _exit(HasFailure() || heap.stats().scope_freed_bytes == 0 ? 1 : 0);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST_P(Escaping, ADeadObjectThatStaysPointsToNoFreedMemory) {
    Heap heap{flags()};
    scoped([&] {
        Pair* const kept = make<Pair>();
        heap.collect_young();
        kept->first = make_list(1, 100);
        make_pinned<Pair>(make_list(1, 100));
    });
    scoped([] { opaque(make_array<char>(kb)); });
    make_array<char>(kb);
    heap.verify();
}

TEST_P(Escaping, AScopeThatWasLeftByLongjmpFreesNothing) {
    Heap heap{flags()};
    const Root holder = make<Pair>();
    scoped([&] {
        std::jmp_buf landing;
        if (setjmp(landing) == 0) { // NOLINT(cert-err52-cpp)
            scoped([&] {
                holder->first = make_escapee();
                std::longjmp(landing, 1); // NOLINT(cert-err52-cpp)
            });
        }
    });
    expect_escapee(heap, [&] { return holder->first.get(); });
}

TEST_P(Escaping, CollectionsDumpsAndForksCanHappenInOpenScopes) {
    Heap heap{flags()};
    const auto path = std::filesystem::temp_directory_path() / ("scope" + std::to_string(getpid()));
    std::atomic<int> deaths{0};
    scoped(Escapes::refuse, [&] {
        Pair* const pair = make<Pair>(make_list(3));
        make<Mortal>(deaths);
        scoped([&] {
            pair->second = make_list(3);
            churn_outside_scopes(heap);
            heap.dump(path);
            heap.verify();
#ifndef TENURE_TEST_TSAN // which allows a child no threads
            const pid_t child = fork();
            if (child == 0) {
                scoped([] { make_garbage(kb); });
                heap.collect();
                _exit(is_list(pair->second, 3) ? 0 : 1);
            }
            int status = -1;
            waitpid(child, &status, 0);
            EXPECT_EQ(status, 0);
#endif
        });
        EXPECT_TRUE(is_list(pair->first, 3) && is_list(pair->second, 3));
        EXPECT_EQ(deaths, 0);
    });
    EXPECT_EQ(deaths, 1);
    EXPECT_TRUE(std::filesystem::remove(path));
}

// The readers race with each scope's end, which must either clear the reference or keep the list.
TEST_P(Escaping, AThreadThatRacesForAWeakReferenceGetsAWholeObjectOrNone) {
    Heap heap{flags()};
    struct Board {
        AtomicRef<Weak<Node>> latest;
    };
    auto* const board = make_immortal<Board>();
    std::atomic<bool> is_done{false};
    const std::jthread reader = attached_thread(heap, [&] {
        while (!is_done) {
            const Weak<Node>* const weak = board->latest.load();
            if (const Node* const list = weak == nullptr ? nullptr : weak->get()) {
                std::this_thread::yield();
                ASSERT_TRUE(is_list(list, 3));
            }
        }
    });
    for (std::size_t round = 0; round < scaled(20'000); ++round) {
        scoped([&] {
            make_garbage(round % 7 * 64);
            board->latest.store(make<Weak<Node>>(make_list(3)));
        });
    }
    is_done = true;
}

} // namespace
} // namespace tenure::test
