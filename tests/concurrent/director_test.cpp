#include "collectors/concurrent/director.hpp"
#include "support/objects.hpp"

#include <gtest/gtest.h>

namespace tenure::test {
namespace {

using namespace std::chrono_literals;
using detail::Director;
using detail::Duration;

/// A director, and a program that exists only as readings. The heap has 1000 MB and a reserve.
struct Simulation {
    explicit Simulation(const std::string& flags = "")
        : config{detail::resolve_config({.flags = "-XX:+UseZGC -Xms96m -Xmx1024m " + flags})} {}

    /// Allocates for a second, and then runs a young cycle that leaves `kept_bytes`.
    void cycle(std::size_t allocated_bytes, Duration took, std::size_t kept_bytes = 0) {
        start_cycle(allocated_bytes);
        reading.now += took;
        reading.taken_bytes = kept_bytes;
        director.young_ended(reading);
    }

    void start_cycle(std::size_t allocated_bytes) {
        started += 1s;
        reading.now = started;
        reading.allocated_bytes += allocated_bytes;
        director.young_started(reading);
    }

    [[nodiscard]] double trigger_mb() const {
        return static_cast<double>(director.trigger_bytes()) / mb;
    }

    const detail::Config config;
    detail::Instant started{};
    Director::Reading reading{};
    Director director{config, 24 * mb, started};
};

TEST(Director, WarmsUpWithAThirdOfTheInitialHeap) {
    Simulation simulation;
    EXPECT_TRUE(simulation.director.is_warming_up());
    EXPECT_EQ(simulation.trigger_mb(), 32);
    simulation.cycle(32 * mb, 1ms);
    EXPECT_FALSE(simulation.director.is_warming_up());
}

TEST(Director, GrowsEdenWithTheAllocationRateAndTheCycleTime) {
    const auto trigger = [](std::size_t rate, Duration took) {
        Simulation simulation;
        simulation.cycle(rate, took, 100 * mb);
        return simulation.trigger_mb();
    };
    EXPECT_EQ(trigger(mb, 1ms), 100 + 32);
    const double eden = trigger(400 * mb, 10ms) - 100;
    EXPECT_GT(eden, 32);
    EXPECT_NEAR(trigger(800 * mb, 10ms) - 100, 2 * eden, 1);
    EXPECT_NEAR(trigger(400 * mb, 20ms) - 100, 2 * eden, 1);
}

TEST(Director, LeavesRoomForZAllocationSpikeToleranceTimesACyclesAllocation) {
    for (const int tolerance : {1, 2, 5}) {
        Simulation simulation{"-XX:ZAllocationSpikeTolerance=" + std::to_string(tolerance)};
        simulation.cycle(1000 * mb, 100ms);
        EXPECT_NEAR(simulation.trigger_mb(), 1000 - tolerance * 100, 1);
    }
}

TEST(Director, AimsBelowSoftMaxHeapSizeUntilTheLiveObjectsPassIt) {
    Simulation simulation{"-XX:SoftMaxHeapSize=500m"};
    simulation.cycle(1000 * mb, 100ms);
    EXPECT_NEAR(simulation.trigger_mb(), 500 - 2 * 100, 1);
    simulation.cycle(1000 * mb, 100ms, 600 * mb);
    EXPECT_GT(simulation.trigger_mb(), 600);
    EXPECT_LT(simulation.trigger_mb(), 700);
}

TEST(Director, WantsAnOldCycleWhenTheOldGenerationHasDoubledOrTakenHalfTheRoom) {
    const auto expect_trigger = [](std::size_t old, std::size_t dying, std::size_t trigger) {
        Simulation simulation;
        simulation.director.old_ended({.now = {}, .old_bytes = old * mb}, 1s, dying * mb);
        EXPECT_FALSE(simulation.director.wants_old_cycle((trigger - 1) * mb)) << old;
        EXPECT_TRUE(simulation.director.wants_old_cycle(trigger * mb)) << old;
    };
    expect_trigger(100, 0, 200);
    expect_trigger(150, 50, 200);
    expect_trigger(600, 0, 800);
}

TEST(Director, StartsAnOldCycleEarlierByWhatIsPromotedDuringOne) {
    Simulation simulation;
    simulation.reading.old_bytes = 50 * mb;
    simulation.cycle(100 * mb, 1ms);
    simulation.director.old_ended({.now = {}, .old_bytes = 600 * mb}, 2s, 0);
    EXPECT_FALSE(simulation.director.wants_old_cycle(699 * mb));
    EXPECT_TRUE(simulation.director.wants_old_cycle(700 * mb));
}

TEST(Director, DelaysAllocationOnlyIfTheFreeMemoryWouldNotLast) {
    Simulation simulation;
    simulation.cycle(1000 * mb, 100ms);
    simulation.start_cycle(1000 * mb);
    const auto delay = [&](std::size_t free_bytes, Duration elapsed = {}) {
        return simulation.director.pacing().delay_for(64 * kb, free_bytes,
                                                      simulation.started + elapsed);
    };
    EXPECT_EQ(delay(110 * mb), 0ns);
    EXPECT_GT(delay(50 * mb), 0ns);
    EXPECT_GT(delay(20 * mb), delay(50 * mb));
    EXPECT_EQ(delay(0), detail::Pacing::longest_delay);
    EXPECT_EQ(delay(50 * mb, 80ms), 0ns) << "the cycle is about to end";
    EXPECT_GT(delay(50 * mb, 1s), 0ns) << "the cycle is overdue";
}

} // namespace
} // namespace tenure::test
