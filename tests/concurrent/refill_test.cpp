// Refills from many threads at once, on a heap's memory alone: no collector runs here.
#include "os/futex.hpp"
#include "spaces/local_buffer.hpp"
#include "spaces/pager.hpp"
#include "support/held_cycle.hpp"
#include "support/process.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <random>
#include <sys/mman.h>
#include <thread>

namespace tenure::detail {
namespace {

os::FutexWord refiller_is_frozen{0};

void freeze_refiller(int /*signal*/) {
    refiller_is_frozen = 1;
    os::wake_all(refiller_is_frozen);
    while (refiller_is_frozen != 0) {
        os::wait_while_equal(refiller_is_frozen, 1);
    }
}

/// Takes a buffer, a region and a humongous run, and gives each back.
void refill_in_every_way(HeapMemory& memory, Space& space) {
    Span buffer = space.take(64, 2 * kib);
    space.give_back(buffer);
    if (const Region* const region = memory.regions.take(RegionKind::old, 0)) {
        memory.regions.free(memory.regions.index_of(region->span.start));
    }
    if (const Object object = memory.regions.take_humongous(100 * kib, 0)) {
        memory.regions.free(memory.regions.index_of(object.address()));
    }
}

// The signal lands on another instruction in each round. With a lock, this would hang.
TEST(Refills, GoOnUntilMemoryRunsOutWhileOneThreadIsFrozenInTheMiddleOfOne) {
    const auto previous = std::signal(SIGUSR2, freeze_refiller);
    for (unsigned round = 0; round < 60; ++round) {
        HeapMemory memory{resolve_config({.flags = "-Xmx2m -XX:-UseTransparentHugePages"})};
        Space space{memory, RegionKind::eden};
        std::atomic<unsigned> laps{0};
        std::jthread frozen{[&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); ++laps) {
                refill_in_every_way(memory, space);
            }
        }};
        while (laps < round % 4) {
            std::this_thread::yield();
        }
        pthread_kill(frozen.native_handle(), SIGUSR2);
        while (refiller_is_frozen == 0) {
            os::wait_while_equal(refiller_is_frozen, 0);
        }

        std::size_t taken = 0;
        for (std::size_t got = 1; got != 0; taken += got) {
            refill_in_every_way(memory, space);
            got = space.take(64, 16 * kib).size();
        }
        // The frozen thread has at most a run of two regions, and one hole.
        EXPECT_GE(taken, memory.regions.max_bytes() - 3 * memory.regions.region_bytes());
        refiller_is_frozen = 0;
        os::wake_all(refiller_is_frozen);
    }
    std::signal(SIGUSR2, previous);
}

TEST(Refills, OfManyThreadsNeverOverlapAndLoseNoByte) {
    HeapMemory memory{resolve_config({.flags = "-Xmx8m"})};
    Space space{memory, RegionKind::old};
    std::array<std::vector<Span>, 4> kept;
    const auto refill = [&](std::size_t thread) {
        std::minstd_rand random{static_cast<unsigned>(thread) + 1};
        for (int count = 0; count < 20'000; ++count) {
            Span span = space.take(16, 16 + random() % 512 * word_bytes);
            if (!span.empty() && random() % 2 == 0) {
                kept[thread].push_back({span.bump(16), span.start});
            }
            space.give_back(span);
            if (count % 64 == 0) {
                refill_in_every_way(memory, space);
                memory.regions.uncommit_down_to(0);
            }
        }
    };
    {
        std::vector<std::jthread> threads;
        threads.reserve(kept.size());
        for (std::size_t thread = 0; thread < kept.size(); ++thread) {
            threads.emplace_back(refill, thread);
        }
    }
    std::vector<Span> all;
    for (const std::vector<Span>& spans : kept) {
        all.insert(all.end(), spans.begin(), spans.end());
    }
    EXPECT_EQ(memory.regions.usage().old, all.size() * 16);
    std::size_t in_holes = space.hole_bytes();
    for (Span hole; !(hole = space.take(16, 64 * kib, 8 * mib)).empty();) {
        all.push_back(hole);
        in_holes -= hole.size();
    }
    EXPECT_EQ(in_holes, 0U);
    EXPECT_EQ(memory.regions.usage().old_taken, memory.regions.taken_bytes());
    std::ranges::sort(all, {}, &Span::start);
    EXPECT_EQ(std::ranges::adjacent_find(all, [](Span a, Span b) { return a.end > b.start; }),
              all.end());
}

TEST(Refills, GetRarerAsABufferIsUsedMore) {
    HeapMemory memory{resolve_config({.flags = "-Xmx64m"})};
    Space space{memory, RegionKind::fixed};
    LocalBuffer buffer;
    std::size_t refills = 0;
    for (std::size_t used = 64; used <= 8 * mib; used += 64) {
        refills += buffer.remaining() == 0 ? 1 : 0;
        ASSERT_NE(buffer.allocate(space, 64, 4 * kib), 0U);
        ASSERT_LE(buffer.remaining(), std::max(4 * kib, used / 32));
    }
    // 64 of the smallest size, 32 of each of the next three, and 96 of the largest.
    EXPECT_EQ(refills, 256U);
}

TEST(Pagers, HaveMoreThreadsWhereThereAreMoreWorkersAndFaultInWhatGrowthWillTake) {
    HeapMemory memory{resolve_config({.flags = "-Xms256m -Xmx256m -XX:ParallelGCThreads=8"})};
    EXPECT_GT(memory.regions.fault_ahead().thread_count(), 1U);
    const Pager pager{memory.regions};
    Address end = 0;
    while (memory.regions.taken_bytes() < 8 * mib) {
        end = memory.regions.take(RegionKind::eden, 0)->span.end;
    }
    if (madvise(pointer_to(end - os::page_bytes()), os::page_bytes(), 23) != 0) {
        GTEST_SKIP() << "this kernel has no MADV_POPULATE_WRITE";
    }
    for (std::size_t ahead = 6 * mib; ahead < 12 * mib; ahead += mib) {
        EXPECT_TRUE(test::eventually([&] { return test::is_resident(pointer_to(end + ahead)); }));
    }
}

} // namespace
} // namespace tenure::detail
