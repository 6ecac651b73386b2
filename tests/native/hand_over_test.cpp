// Threads pass the only pointers to objects through scanned memory while collections run.
#include "scanned.hpp"

#include <unistd.h>

#include <random>

namespace tenure::test {
namespace {

TENURE_SUITE(ScannedHandOvers);

/// Far apart, so that reading them all takes a while.
struct alignas(1024) Tray {
    std::atomic<Node*> list{nullptr};
};

bool is_whole(const Node* list) { return list == nullptr || is_list(list, 5); }

TEST_P(ScannedHandOvers, BetweenBusyThreadsLoseNothing) {
    Heap heap{flags("-Xmx24m")};
    ScannedVector<Tray> trays(1024);
    std::atomic<bool> is_over{false};
    std::atomic<std::size_t> damaged{0};
    const auto juggle = [&](std::uint64_t seed) {
        std::mt19937_64 random{seed};
        for (Node* held = nullptr; !is_over;) {
            held = trays[random() % trays.size()].list.exchange(held);
            damaged += is_whole(held) ? 0 : 1;
            held = random() % 64 == 0 ? make_list(5, 100) : held;
        }
    };
    {
        const std::jthread first = attached_thread(heap, [&] { juggle(test_seed()); });
        const std::jthread second = attached_thread(heap, [&] { juggle(test_seed() + 1); });
        for (std::size_t round = 0; round < scaled(120); ++round) {
            round % 8 == 0 ? heap.collect() : heap.collect_young();
            make_garbage(100 * kb);
        }
        is_over = true;
    }
    EXPECT_EQ(damaged, 0U);
    heap.verify();
}

// A thread that sleeps in a system call is otherwise left to wake during a pause.
TEST_P(ScannedHandOvers, ByAThreadThatWakesDuringAPauseLoseNothing) {
    Heap heap{flags("-Xmx24m")};
    ScannedVector<Tray> trays(4096);
    for (Tray& tray : trays) {
        tray.list = make_list(5, 100);
    }
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    std::atomic<bool> is_over{false};
    {
        const std::jthread sleeper = attached_thread(heap, [&] {
            for (char signal = 0; read(ends[0], &signal, 1) == 1;) {
                for (std::size_t index = 0; index < trays.size() / 2; ++index) {
                    Tray& far = trays[trays.size() - 1 - index];
                    far.list = trays[index].list.exchange(far.list);
                }
            }
        });
        const std::jthread waker{[&] {
            for (; !is_over; std::this_thread::sleep_for(std::chrono::milliseconds{3})) {
                EXPECT_EQ(write(ends[1], "", 1), 1);
            }
            close(ends[1]);
        }};
        for (std::size_t round = 0; round < scaled(200); ++round) {
            heap.collect_young();
            make_garbage(100 * kb);
        }
        is_over = true;
    }
    close(ends[0]);
    EXPECT_TRUE(std::ranges::all_of(trays, [](const Tray& tray) { return is_whole(tray.list); }));
}

// It must be this process's first use, so it runs in one of its own.
TEST(ScannedHandOver, C4PausesOnlyOnceTheMemoryIsInUseAndCountsThat) {
    if (detail::compressed_refs) {
        GTEST_SKIP() << "C4 needs 8-byte Refs";
    }
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto count_pauses = [] {
        Heap heap{"-XX:+UseC4GC -Xmx24m"};
        heap.collect_young();
        const std::uint64_t before = heap.stats().pause_count;
        const ScannedVector<Node*> pointers(1);
        heap.collect_young();
        std::fprintf(stderr, "%lu then %lu", before, heap.stats().pause_count);
        std::_Exit(0);
    };
    EXPECT_EXIT(count_pauses(), testing::ExitedWithCode(0), "^0 then 2$");
}

} // namespace
} // namespace tenure::test
