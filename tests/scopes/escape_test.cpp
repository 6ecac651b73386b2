// What escapes from a scope stays valid, or is refused.
#include "routes.hpp"
#include "support/sanitizers.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <filesystem>
#include <latch>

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
        EXPECT_DEATH(run(), std::string{"an object of type .*tenure::.* escaped .*, through "} +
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

TEST_P(Escaping, AnOldWordThatPointsToReusedMemoryIsNoEscape) {
    const Heap heap{flags()};
    std::atomic<int> deaths{0};
    const auto make_some = [&] {
        return std::array{address_of(make<Node>()), address_of(make<Mortal>(deaths)),
                          address_of(make_array<char>(30 * kb))};
    };
    const std::array addresses = scoped(make_some);
    // A later, deeper call has its frame over the dead ones of that scope.
    out_of_line([&] {
        void* volatile const stale[128]{pointer_to(addresses[0]), pointer_to(addresses[1])};
        scoped(make_some);
        EXPECT_NE(stale[0], stale[1]);
    });
    EXPECT_EQ(deaths, 2);
    EXPECT_EQ(freed_share(heap), 1);

    void* volatile const large = static_cast<char*>(pointer_to(scoped(make_some)[2])) + 20 * kb;
    scoped(Escapes::refuse, make_some);
    EXPECT_NE(large, nullptr);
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
        Node* const outer = make_list(1, 100);
        kept->first = outer;
        scoped([&] {
            make_pinned<Pair>(outer, make_list(1, 100));
            make_pinned<Soft<Node>>(outer);
        });
    });
    std::ranges::fill(*make_array<char>(kb), 'x');
    heap.verify();
    heap.collect_young();
    heap.verify();
}

TEST_P(Escaping, WhatTheThreadDoesOutsideItsAttachmentIsNotMissed) {
    Heap heap{flags()};
    Pair* const holder = make_immortal<Pair>();
    scoped([&] {
        Node* const list = make_escapee();
        const Blocking blocking;
        const Attach again{heap};
        holder->first = list;
    });
    expect_escapee(heap, [&] { return holder->first.get(); });

    std::unique_ptr<std::shared_ptr<Node>> pinned;
    scoped([&] {
        Node* const list = make_escapee();
        const Blocking blocking;
        pinned = std::make_unique<std::shared_ptr<Node>>(to_shared(list));
    });
    expect_escapee(heap, [&] { return pinned->get(); });
}

TEST_P(Escaping, AThreadLocalPinKeepsItsObject) {
    Heap heap{flags()};
    attached_thread(heap, [&] {
        static thread_local std::optional<Pin> pin;
        const Address address = scoped([] {
            Node* const list = make_escapee();
            pin.emplace(list);
            return address_of(list);
        });
        expect_escapee(heap, [&] { return static_cast<Node*>(pointer_to(address)); });
        pin.reset();
    });
}

TEST_P(Escaping, AnotherThreadMayUseAPinnedObjectThatARootHolds) {
    Heap heap{flags()};
    Pair* const holder = make_immortal<Pair>();
    scoped([&] {
        const Root pinned = make_pinned<Pair>(make_escapee());
        attached_thread(heap, [holder, plain = pinned.get()] { holder->first = plain->first; });
    });
    expect_escapee(heap, [&] { return holder->first.get(); });
}

TEST_P(Escaping, AThreadThatFindsAValueByItsOwnKeyKeepsIt) {
    Heap heap{flags()};
    Pair* const holder = make_immortal<Pair>();
    const Root map = make<WeakMap<Ref<Node>, Ref<Node>>>();
    std::latch has_key{1};
    std::latch has_value{1};
    std::jthread reader = attached_thread(heap, [&] {
        scoped([&] {
            holder->first = make<Node>();
            has_key.count_down();
            has_value.wait();
            holder->second = map->at(holder->first);
            map->erase(holder->first);
        });
    });
    has_key.wait();
    scoped([&] {
        Node* const value = make_escapee();
        map->insert_or_assign(holder->first, value);
        has_value.count_down();
        reader.join();
    });
    expect_escapee(heap, [&] { return holder->second.get(); });
}

TEST_P(Escaping, WhatAnEmptyResultHoldsIsNotRefused) {
    Heap heap{flags()};
    const auto empty = [] {
        std::optional result{reinterpret_cast<std::uintptr_t>(make<Node>())};
        opaque(&result)->reset();
        return *opaque(&result);
    };
    EXPECT_FALSE(scoped(Escapes::refuse, empty));
    const RealTime real_time{heap, kb};
    EXPECT_FALSE(scoped(empty));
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
