#include "collectors/concurrent/director.hpp"
#include "collectors/concurrent/survival.hpp"
#include "support/objects.hpp"

#include <gtest/gtest.h>

namespace tenure::test {
namespace {

using namespace std::chrono_literals;
using detail::Director;
using detail::Duration;

/// A director, and a program that exists only as readings. The heap has 1000 MB and a reserve,
/// unless the flags say otherwise.
struct Simulation {
    explicit Simulation(const std::string& flags = "")
        : config{detail::resolve_config({.flags = "-XX:+UseZGC -Xms1024m -Xmx1024m " + flags})} {}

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

    void find_live(std::size_t bytes, Duration took = 1s, std::size_t dying_bytes = 0) {
        director.old_ended({.now = reading.now, .taken_bytes = bytes, .old_bytes = bytes},
                           {.took = took, .marked_bytes = bytes, .dying_bytes = dying_bytes});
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
    Simulation simulation{"-Xms96m"};
    EXPECT_TRUE(simulation.director.is_warming_up());
    EXPECT_EQ(simulation.trigger_mb(), 32);
    simulation.cycle(32 * mb, 1ms);
    EXPECT_FALSE(simulation.director.is_warming_up());
}

TEST(Director, GrowsEdenWithTheAllocationRateAndTheCycleTime) {
    const auto trigger = [](std::size_t rate, Duration took) {
        Simulation simulation{"-Xms96m -XX:GCTimeRatio=9999"};
        simulation.find_live(100 * mb);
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
        Simulation simulation{"-Xms96m -XX:GCTimeRatio=9999"};
        simulation.find_live(old * mb, 1s, dying * mb);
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
    simulation.find_live(600 * mb, 2s);
    EXPECT_FALSE(simulation.director.wants_old_cycle(699 * mb));
    EXPECT_TRUE(simulation.director.wants_old_cycle(700 * mb));
}

TEST(Director, KeepsTheHeapNearItsGoalAndLetsGrowingDataLiftTheCeiling) {
    Simulation simulation{"-Xms8m"};
    simulation.find_live(200 * mb);
    simulation.cycle(1000 * mb, 10ms, 200 * mb);
    EXPECT_NEAR(static_cast<double>(simulation.director.ceiling_bytes()) / mb, 2.3 * 200, 15);
    EXPECT_LT(simulation.trigger_mb(), 2.3 * 200);
    simulation.cycle(1000 * mb, 10ms, 600 * mb);
    EXPECT_GT(simulation.director.ceiling_bytes(), 650 * mb);
}

TEST(Director, GivesACycleThatFreesLittleAThirdOfTheFreeMemory) {
    Simulation simulation;
    simulation.reading.taken_bytes = 400 * mb;
    simulation.director.young_started(simulation.reading, true);
    EXPECT_EQ(simulation.director.ceiling_bytes(), 600 * mb);
    EXPECT_EQ(simulation.director.pacing_start_bytes(), 575 * mb);
    simulation.director.young_ended(simulation.reading);
    EXPECT_EQ(simulation.director.ceiling_bytes(), 1024 * mb);
}

TEST(Director, SpreadsTheFreeMemoryOverTheRestOfTheCycle) {
    Simulation simulation;
    simulation.cycle(1000 * mb, 100ms);
    simulation.start_cycle(1000 * mb);
    const auto millis = [&](std::size_t free_bytes, Duration elapsed = {}) {
        const detail::Pacing pacing = simulation.director.pacing();
        return 1e3 * detail::seconds(pacing.time_for(mb, free_bytes, simulation.started + elapsed));
    };
    EXPECT_NEAR(millis(99 * mb), 1, 0.01);
    EXPECT_NEAR(millis(19 * mb), 5, 0.01);
    EXPECT_NEAR(millis(99 * mb, 50ms), 0.5, 0.01) << "the cycle is half done";
    EXPECT_NEAR(millis(99 * mb, 1s), 2.5, 0.01) << "the cycle is overdue";
}

TEST(SurvivalForecasts, ExpectEdenToLastUntilItsObjectsAreSeenToDieLater) {
    using Tally = detail::SurvivalForecast::Tally;
    const Tally none;
    const Tally all{100 * mb, 100 * mb};
    const Tally half{100 * mb, 50 * mb};
    detail::SurvivalForecast forecast;
    const auto expects = [&] { return forecast.expects_eden_to_last(100 * mb); };
    EXPECT_FALSE(forecast.expects_eden_to_last(mb));
    EXPECT_TRUE(expects());
    forecast.after_young(half, none);
    EXPECT_FALSE(expects());
    forecast.after_young(all, half);
    EXPECT_FALSE(expects());
    forecast.after_young(all, all);
    EXPECT_TRUE(expects());
    forecast.after_old(half);
    forecast.after_young(all, none);
    EXPECT_FALSE(expects());
}

} // namespace
} // namespace tenure::test
