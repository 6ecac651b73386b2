#include "collections_from_outside.hpp"
#include "support/collector_test.hpp"

#include <csignal>
#include <cstdio>
#include <link.h>
#include <malloc.h>

namespace tenure::test {
namespace {

TENURE_SUITE(Stopping);

constexpr const char* poisoning = "-Xmx8m -XX:GCStressInterval=1000000";

/// The collector hangs if it needs a lock that `work` may be stopped with.
void expect_progress(const std::string& flags, void (*work)()) {
    Heap heap{flags};
    const Node* const list = make_list(1000, 64);
    const auto repeat = [&] {
        for (int i = 0; i < 100; ++i) {
            work();
        }
        return list->value == 1000;
    };
    EXPECT_EQ(failures_during_collections(heap, 40, repeat), 0U);
    EXPECT_TRUE(is_list(list, 1000));
}

TEST_P(Stopping, AThreadInsideMalloc) {
    // With one arena, and blocks too large for the thread's cache, every call takes the same lock.
    mallopt(M_ARENA_MAX, 1);
    expect_progress(flags("-Xmx8m -XX:+VerifyBeforeGC -XX:+VerifyAfterGC"),
                    [] { operator delete(opaque(operator new(5000))); });
}

TEST_P(Stopping, AThreadThatHoldsTheLockOfStdout) {
    testing::internal::CaptureStdout();
    expect_progress(flags("-Xmx8m -Xlog:gc"), [] { EXPECT_EQ(std::fflush(stdout), 0); });
    EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::HasSubstr("GC(1)"));
}

TEST_P(Stopping, AThreadInsideTheDynamicLoaderOrTheUnwinder) {
    expect_progress(flags(), [] {
        dl_iterate_phdr([](dl_phdr_info*, std::size_t, void*) { return 0; }, nullptr);
        EXPECT_THROW(throw std::domain_error{"unwinding"}, std::domain_error);
    });
}

TEST_P(Stopping, AThreadThatCreatesThreads) {
    expect_progress(flags(), [] { std::jthread{[] {}}.join(); });
}

TEST_P(Stopping, AThreadThatStartsAnotherHeapsThreads) {
    mallopt(M_ARENA_MAX, 1);
    Heap heap{flags()};
    std::atomic<bool> done{false};
    const std::jthread in_malloc = attached_thread(heap, [&] {
        while (!done) {
            operator delete(opaque(operator new(5000)));
        }
    });
    std::atomic<int> deaths{0};
    int made = 0;
    const auto start_threads = [&] {
        const Heap other{flags("-Xmx1m")};
        make<Mortal>(deaths);
        return ++made > deaths;
    };
    EXPECT_EQ(failures_during_collections(heap, 20, start_threads), 0U);
    done = true;
    EXPECT_EQ(deaths, made);
}

TEST_P(Stopping, WaitingForACollectionKeepsErrno) {
    Heap heap{flags()};
    const auto leave_blocking = [] {
        {
            const Blocking blocking;
            errno = EDOM;
        }
        return errno == EDOM;
    };
    EXPECT_EQ(failures_during_collections(heap, 100, leave_blocking), 0U);
}

TEST_P(Stopping, AThreadOnAnAlternateSignalStack) {
    std::vector<char> memory(256 * kb);
    const stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
    stack_t old_stack{};
    ASSERT_EQ(sigaltstack(&stack, &old_stack), 0);
    struct sigaction action {};
    struct sigaction old_action {};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int) {
        for (int i = 0; i < 20'000; ++i) {
            opaque(&i);
        }
    };
    ASSERT_EQ(sigaction(SIGUSR1, &action, &old_action), 0);

    Heap heap{flags(poisoning)};
    const auto visit_handler = [] {
        const Node* const list = make_list(5);
        return std::raise(SIGUSR1) == 0 && is_list(list, 5);
    };
    EXPECT_EQ(failures_during_collections(heap, 40, visit_handler), 0U);
    sigaction(SIGUSR1, &old_action, nullptr);
    sigaltstack(&old_stack, nullptr);
}

TEST_P(Stopping, ABlockingThreadThatMovesItsOnlyPointerAbout) {
    Heap heap{flags(poisoning)};
    const auto juggle = [] {
        std::array<Node*, 512> places{};
        out_of_line([&] { places[0] = make_list(3); });
        scrub_stack();
        {
            const Blocking blocking;
            for (std::size_t i = 0; i < 40 * places.size(); ++i) {
                Node* const held = std::exchange((*opaque(&places))[i % places.size()], nullptr);
                (*opaque(&places))[(i + 1) % places.size()] = held;
            }
        }
        return is_list(places[0], 3);
    };
    EXPECT_EQ(failures_during_collections(heap, 60, juggle), 0U);
}

TEST_P(Stopping, ALeafFunctionWithItsOnlyPointerInARegisterOrTheRedZone) {
    Heap heap{flags(poisoning)};
    const auto count_in_place = [] {
        long* const counter = out_of_line([] { return &make<Node>()->value; });
        scrub_stack();
        return out_of_line([counter] {
            long* volatile spilled = counter;
            for (int i = 0; i < 20'000; ++i) {
                ++*spilled;
            }
            return *spilled == 20'000;
        });
    };
    EXPECT_EQ(failures_during_collections(heap, 60, count_in_place), 0U);
}

} // namespace
} // namespace tenure::test
