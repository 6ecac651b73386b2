#include "references/back_pressure.hpp"
#include "references/resident_policy.hpp"

#include <gtest/gtest.h>

// The policies that pace finalization, against simulated programs, so nothing depends on speed.

namespace tenure::detail {
namespace {

static_assert(BackPressure::longest_wait <= std::chrono::milliseconds{2});

/// A maker whose objects are all queued at once, and a finalizer thread that runs only while it
/// waits.
struct PacedMaker {
    /// `tasks_per_wait`: what the finalizer thread gets done in the longest wait.
    void make(std::uint64_t count, std::uint64_t tasks_per_wait) {
        for (std::uint64_t i = 0; i < count; ++i) {
            if (const auto target = pressure.admit(1, queued, done)) {
                const std::uint64_t before = done;
                done = std::min(*target, done + tasks_per_wait);
                pressure.waited(before, done,
                                BackPressure::longest_wait * static_cast<long>(done - before + 1) /
                                    static_cast<long>(tasks_per_wait + 1));
                ++waits;
            }
            longest_queue = std::max(longest_queue, ++queued - done);
        }
    }

    BackPressure pressure;
    std::uint64_t queued = 0;
    std::uint64_t done = 0;
    std::uint64_t waits = 0;
    std::uint64_t longest_queue = 0;
};

TEST(BackPressurePolicy, BoundsTheQueueOfAFinalizerThatMakesProgress) {
    for (const std::uint64_t tasks_per_wait : {1U, 20U, 100'000U}) {
        PacedMaker maker;
        maker.make(100'000, tasks_per_wait);
        EXPECT_LT(maker.longest_queue, 2 * BackPressure::tolerated_tasks);
    }
}

TEST(BackPressurePolicy, SeldomWaitsForABlockedFinalizerAndResumesAfterwards) {
    PacedMaker maker;
    maker.make(1'000'000, 0);
    EXPECT_LT(maker.waits, 300U);
    maker.make(1'100'000, 1000);
    EXPECT_LT(maker.queued - maker.done, 2 * BackPressure::tolerated_tasks);
}

/// A program whose owners all die at once, with a malloc that reuses memory but never returns it.
struct OwnerProgram {
    /// Each owner has `owned` bytes, and the program keeps `kept` more for good.
    void make(std::uint64_t count, std::int64_t owned, std::int64_t kept = 0) {
        for (std::uint64_t i = 0; i < count; ++i) {
            live += kept;
            garbage += owned;
            now.native_bytes = std::max(now.native_bytes, live + garbage);
            ++now.owners;
            now.time += Duration{50 + (owned + kept) / 4};
            if (policy.is_due(now)) {
                garbage = 0;
                ++now.old_collections;
                policy.settled(now, true);
            }
        }
    }

    ResidentPolicy::Reading now;
    ResidentPolicy policy{now};
    std::int64_t live = 0;
    std::int64_t garbage = 0;
};

constexpr std::int64_t megabyte = mib;
constexpr std::int64_t gigabyte = 1024 * megabyte;

TEST(ResidentMemoryPolicy, BoundsGarbageOfAnySizeThoughMallocReturnsNothing) {
    for (const std::int64_t owned : {megabyte / 16, megabyte, 20 * megabyte}) {
        OwnerProgram program;
        program.make(static_cast<std::uint64_t>(256 * gigabyte / owned), owned);
        EXPECT_LT(program.now.native_bytes, 128 * megabyte + 12 * owned);
        EXPECT_LT(program.now.old_collections, 256U * 1024 / 24);
    }
}

TEST(ResidentMemoryPolicy, RealGrowthCostsFewCollections) {
    OwnerProgram steady;
    steady.make(1'000'000, 0, 64 * 1024);
    EXPECT_LT(steady.now.old_collections, 25U);

    OwnerProgram in_bursts;
    for (int burst = 0; burst < 4000; ++burst) {
        in_bursts.make(1, 0, 16 * megabyte);
        in_bursts.make(200, 0);
    }
    EXPECT_LT(in_bursts.now.old_collections, 25U);
}

TEST(ResidentMemoryPolicy, GarbageBesideRealGrowthStaysInProportion) {
    OwnerProgram program;
    program.make(1'000'000, 100'000, 1000);
    EXPECT_LT(program.now.native_bytes, 3 * program.live);
    EXPECT_LT(program.now.old_collections, 100U * 1024 / 16);
}

TEST(ResidentMemoryPolicy, StopsCollectingWhenOwnersBecomeSmall) {
    OwnerProgram program;
    program.make(10'000, 10 * megabyte);
    const std::uint64_t before = program.now.old_collections;
    program.make(1'000'000, 0);
    EXPECT_LT(program.now.old_collections - before, 8U);
}

TEST(ResidentMemoryPolicy, AlternatingSizesStayBounded) {
    OwnerProgram program;
    for (int phase = 0; phase < 100; ++phase) {
        program.make(1000, megabyte);
        program.make(10'000, 16);
    }
    EXPECT_LT(program.now.native_bytes, 2 * gigabyte);
}

} // namespace
} // namespace tenure::detail
