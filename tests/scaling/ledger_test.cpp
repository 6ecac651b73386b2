#include "phases.hpp"
#include "threads/worker_pool.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <mutex>

// bench_scaling's arithmetic, with a real pool and a clock that moves only when it is told to.

namespace scaling {
namespace {

using namespace std::chrono_literals;
using namespace tenure::detail;

thread_local Duration spent{};

class Scaling : public testing::Test {
protected:
    /// Runs `work` as a collection, and adds up all that the ledger has.
    Phase collect(const std::function<void()>& work) {
        {
            const ProbedCollecting collecting;
            work();
        }
        Phase sum;
        for (const Stretch& stretch : ledger.stretches.all()) {
            sum.add(stretch);
        }
        return sum;
    }

    Ledger ledger{[] { return spent; }, {}};
    WorkerPool pool{3, "helper"};
};

TEST_F(Scaling, NeitherTheProgramsTimeNorWaitingIsCharged) {
    spent += 100ms;
    const Phase sum = collect([] {
        spent += 1ms;
        {
            const ProbedWaiting waiting;
            spent += 100ms;
        }
        spent += 2ms;
    });
    EXPECT_EQ(sum.total, 3ms);
    EXPECT_EQ(sum.alone, 3ms);
    EXPECT_EQ(sum.largest_piece, 3ms);
}

TEST_F(Scaling, OfATaskOnlyTheLargestPieceIsSerial) {
    const Phase sum = collect([&] {
        pool.for_each_index(100, [](std::size_t index) { spent += index == 40 ? 7ms : 1ms; });
    });
    EXPECT_EQ(sum.total, 106ms);
    EXPECT_EQ(sum.serial(), 7ms);
    EXPECT_EQ(sum.largest_piece, 7ms);
}

TEST_F(Scaling, WorkThatIsNotClaimedInPiecesIsSerial) {
    const Phase sum =
        collect([&] { pool.run([](unsigned worker) { spent += worker == 0 ? 50ms : 0ms; }); });
    EXPECT_EQ(sum.total, 50ms);
    EXPECT_EQ(sum.serial(), 50ms);
}

TEST_F(Scaling, APoolOfOneSharesNothing) {
    WorkerPool alone{1, ""};
    const Phase sum = collect([&] { alone.for_each_index(10, [](std::size_t) { spent += 1ms; }); });
    EXPECT_EQ(sum.alone, 10ms);
}

TEST_F(Scaling, TimeUnderOneLockIsSerial) {
    std::array<std::mutex, 2> locks;
    const Phase sum = collect([&] {
        pool.for_each_index(100, [&](std::size_t index) {
            spent += 2ms;
            const std::lock_guard held{locks[index < 30 ? 0 : 1]};
            spent += 1ms;
        });
    });
    EXPECT_EQ(sum.total, 300ms);
    EXPECT_EQ(sum.serial(), 70ms);
    EXPECT_EQ(sum.largest_piece, 3ms);
}

__attribute__((noinline)) void take_often(std::mutex& mutex, int times) {
    for (int time = 0; time < times; ++time) {
        const std::lock_guard held{mutex};
    }
}

TEST_F(Scaling, OnlyLocksThatSeveralThreadsTakeAreCounted) {
    std::mutex shared;
    std::mutex own;
    std::latch all_in{3};
    ledger.locks.start();
    take_often(own, 100);
    take_often(shared, 5);
    collect([&] {
        pool.run([&](unsigned /*worker*/) {
            all_in.arrive_and_wait();
            take_often(shared, 4);
        });
    });
    ledger.locks.stop();
    const std::vector<SharedLock> locks = ledger.locks.shared_locks();
    ASSERT_EQ(locks.size(), 1U);
    EXPECT_EQ(locks[0].name, "scaling::take_often");
    EXPECT_EQ(locks[0].by_program, 5U);
    EXPECT_EQ(locks[0].by_collector, 12U);
}

TEST(ScalingPhases, AStretchTakesTheInnermostNameOnItsThread) {
    const auto at = [](int time) { return Instant{time * 1s}; };
    const auto stretch = [&](int thread, int end, Duration time) {
        return Stretch{.thread = thread, .end = at(end), .total = time, .serial = time};
    };
    const std::array labels{Label{1, at(0), at(9), "Cycle"}, Label{1, at(2), at(6), "Pause"},
                            Label{1, at(4), at(6), "Copy", true}};
    const std::array stretches{stretch(1, 1, 5ms), stretch(1, 3, 4ms), stretch(1, 5, 3ms),
                               stretch(2, 5, 2ms), stretch(1, 7, 5ms)};
    std::string names;
    for (const Phase& phase : phases_of(stretches, labels, {{2, "pager"}})) {
        names += phase.name + " " + std::to_string(phase.alone / 1ms) + ", ";
    }
    EXPECT_EQ(names, "Cycle 10, Pause 4, Pause: Copy 3, Between phases (pager) 2, ");
}

} // namespace
} // namespace scaling
