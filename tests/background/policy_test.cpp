#include "collectors/cms/cms_policy.hpp"
#include "collectors/g1/g1_policy.hpp"
#include "collectors/g1/pause_model.hpp"
#include "collectors/parallel/pause_choice.hpp"

#include <gmock/gmock.h>

// The prediction model and the triggers, on a clock that the tests move.

namespace tenure::detail {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

Config config_of(const std::string& flags) {
    return resolve_config({.flags = "-Xmx1000m " + flags});
}

/// A machine on which a pause takes 1 ms, 20 ns a slot and `per_byte` seconds a byte.
YoungSample pause_with(std::size_t eden, double survival, std::size_t slots, double per_byte) {
    YoungSample sample{.eden_bytes = eden, .result = {}};
    EvacuationResult& result = sample.result;
    result.promoted_bytes = static_cast<std::size_t>(static_cast<double>(eden) * survival);
    result.bytes_by_age[0] = result.promoted_bytes;
    result.remembered_slots = slots;
    result.scanning = static_cast<long>(slots) * 20ns;
    result.copying = from_seconds(static_cast<double>(result.promoted_bytes) * per_byte);
    sample.pause = 1ms + result.scanning + result.copying;
    return sample;
}

/// Lets the model size eden for 10 ms, and returns how long the last pause took.
double settle(PauseModel& model, double survival, double per_byte, int pauses) {
    YoungSample sample;
    for (int pause = 0; pause < pauses; ++pause) {
        const std::size_t eden = model.limits_for(0.010, 0).eden_bytes;
        sample = pause_with(eden, survival, eden / kib, per_byte);
        model.add(sample);
    }
    return seconds(sample.pause);
}

TEST(PauseModel, LearnsEachCost) {
    PauseModel model;
    model.add(pause_with(100 * mib, 0.1, 100'000, 2e-9));
    EXPECT_NEAR(model.young_cost(0, 0), 0.001, 1e-5);
    EXPECT_NEAR(model.young_cost(200 * mib, 0), 0.001 + 0.004 + 20 * mib * 2e-9, 1e-5);
    EXPECT_NEAR(model.region_cost(mib, 1000), mib * 2e-9 + 20e-6, 1e-7);
    EXPECT_NEAR(model.slots_in(0.002), 100'000, 10);
}

TEST(PauseModel, SizesEdenForTheGoalAndFollowsAChange) {
    PauseModel model;
    EXPECT_NEAR(settle(model, 0.05, 1e-9, 10), 0.010, 0.0005);
    // One pause misses when survival and cost jump. The next ones make up for it.
    EXPECT_GT(settle(model, 0.5, 3e-9, 1), 0.010);
    EXPECT_LT(settle(model, 0.5, 3e-9, 2), 0.010);
    EXPECT_NEAR(settle(model, 0.5, 3e-9, 30), 0.010, 0.0005);
}

TEST(PauseModel, RecoversFromPausesInWhichTheMachineStoodStill) {
    PauseModel model;
    settle(model, 0.05, 1e-9, 10);
    settle(model, 0.05, 1e-6, 8);
    EXPECT_NEAR(settle(model, 0.05, 1e-9, 60), 0.010, 0.001);
}

TEST(PauseModel, NoisyCostsMakeEdenSmaller) {
    PauseModel steady;
    PauseModel noisy;
    for (int pause = 0; pause < 20; ++pause) {
        steady.add(pause_with(100 * mib, 0.1, 0, 2e-9));
        noisy.add(pause_with(100 * mib, 0.1, 0, pause % 2 == 0 ? 3e-9 : 1e-9));
    }
    EXPECT_LT(noisy.limits_for(0.01, 0).eden_bytes, steady.limits_for(0.01, 0).eden_bytes * 3 / 4);
}

TEST(PauseModel, AGoalBelowTheFixedCostDoesNotShrinkEdenToNothing) {
    PauseModel model;
    model.add(pause_with(100 * mib, 0.01, 0, 1e-9));
    EXPECT_GT(model.limits_for(0.0005, 0).eden_bytes, 10 * mib);
}

/// The old generation grows by `mb_per_second`, with ten young pauses a second.
OldForecast forecast_of(std::size_t mb_per_second, Duration cycle) {
    Instant now{};
    OldForecast forecast{now};
    for (int pause = 0; pause < 10; ++pause) {
        forecast.grew(now += 100ms, mb_per_second * mib / 10);
    }
    forecast.cycle_took(cycle);
    return forecast;
}

const OldForecast untrained{Instant{}};
constexpr OldRoom room{.heap_goal = 1000 * mib,
                       .heap_capacity = 1000 * mib,
                       .old_capacity = 900 * mib,
                       .young_bytes = 100 * mib};

TEST(G1Trigger, IsFixedIfItIsSetAndAt45PercentUntilACycleIsMeasured) {
    const Config fixed = config_of("-XX:InitiatingHeapOccupancyPercent=30");
    EXPECT_EQ(g1_threshold(fixed, forecast_of(500, 2s), room), 300 * mib);
    EXPECT_EQ(g1_threshold(config_of(""), untrained, room), 450 * mib);
}

TEST(G1Trigger, AdaptsSoThatACycleEndsBeforeTheReserveIsReached) {
    const auto megabytes = [](const char* flags, const OldForecast& forecast) {
        return g1_threshold(config_of(flags), forecast, room) / mib;
    };
    // 800 MB, less one and a half cycles' growth and one promotion.
    EXPECT_NEAR(megabytes("", forecast_of(10, 2s)), 769, 1);
    EXPECT_NEAR(megabytes("", forecast_of(100, 2s)), 490, 1);
    EXPECT_NEAR(megabytes("", forecast_of(100, 4s)), 190, 1);
    EXPECT_NEAR(megabytes("-XX:G1ReservePercent=30", forecast_of(100, 2s)), 290, 1);
}

TEST(G1Trigger, LearnsNothingFromACycleThatHadHardlyBegun) {
    OldForecast forecast = untrained;
    forecast.grew(Instant{} + 1s, mib);
    forecast.cycle_was_cut_short(1ms);
    EXPECT_EQ(g1_threshold(config_of(""), forecast, room), 450 * mib);
}

TEST(G1Trigger, WaitsForSomeGrowthSinceTheLastCycle) {
    OldRoom settled = room;
    settled.settled = 480 * mib;
    EXPECT_EQ(g1_threshold(config_of(""), forecast_of(1000, 9s), settled), 500 * mib);
}

TEST(CmsTrigger, FollowsTheFlagsAndThePredictedTimes) {
    const auto megabytes = [](const char* flags, const OldForecast& forecast) {
        return cms_threshold(config_of(flags), forecast, room) / mib;
    };
    const OldForecast slow = forecast_of(1, 1s);
    const OldForecast fast = forecast_of(100, 2s);
    EXPECT_EQ(megabytes("", untrained), 450U);
    EXPECT_EQ(megabytes("", slow), 900U * 92 / 100);
    EXPECT_EQ(megabytes("-XX:CMSTriggerRatio=25", slow), 900U * 70 / 100);
    EXPECT_EQ(megabytes("-XX:CMSInitiatingOccupancyFraction=80", slow), 720U);
    EXPECT_NEAR(megabytes("-XX:CMSInitiatingOccupancyFraction=80", fast), 590, 1);
    const char* const only =
        "-XX:CMSInitiatingOccupancyFraction=80 -XX:+UseCMSInitiatingOccupancyOnly";
    EXPECT_EQ(megabytes(only, fast), 720U);
    EXPECT_EQ(megabytes(only, untrained), 720U);
}

TEST(CmsRemark, WaitsUntilEdenIsAboutHalfFull) {
    const Config config = config_of("");
    EXPECT_FALSE(is_remark_due(config, {.eden_share = 0.1}));
    EXPECT_TRUE(is_remark_due(config, {.eden_share = 0.5}));
    EXPECT_FALSE(is_remark_due(config, {.eden_share = 0.9}));
    EXPECT_FALSE(is_remark_due(config, {.young_pauses = 1, .eden_share = 0.1}));
}

TEST(CmsRemark, DoesNotWaitInVain) {
    const Config config = config_of("-XX:CMSMaxAbortablePrecleanTime=300");
    EXPECT_FALSE(is_remark_due(config, {.elapsed = 299ms}));
    EXPECT_TRUE(is_remark_due(config, {.elapsed = 300ms}));
    EXPECT_TRUE(is_remark_due(config, {.since_allocation = 1s}));
    EXPECT_TRUE(is_remark_due(config, {.young_pauses = 2}));
    EXPECT_TRUE(is_remark_due(config, {.old_is_nearly_full = true}));
}

/// The regions of each mixed pause, out of five of 1 MB.
std::vector<std::vector<std::size_t>> mixed_pauses(const std::string& flags,
                                                   MixedCandidates::Budget budget) {
    const Config config = config_of("-Xmx100m -XX:G1HeapRegionSize=1m " + flags);
    MixedCandidates candidates{config};
    candidates.add({.region = 0, .live_bytes = 800 * kib, .cost = 0.008});
    candidates.add({.region = 1, .live_bytes = 100 * kib, .cost = 0.001});
    candidates.add({.region = 2, .live_bytes = 100 * kib, .cost = 0.009}); // many referrers
    candidates.add({.region = 3, .live_bytes = 400 * kib, .cost = 0.004});
    candidates.add({.region = 4, .live_bytes = 200 * kib, .cost = 0.002});
    candidates.rank(config.max_heap_bytes, [](std::size_t /*region*/) {});
    std::vector<std::vector<std::size_t>> pauses;
    while (!candidates.empty()) {
        MappedVector<std::size_t> chosen;
        candidates.take(budget, chosen);
        pauses.emplace_back(chosen.begin(), chosen.end());
    }
    return pauses;
}

TEST(MixedCandidates, TakesTheMostGarbageForItsCostFirstWithinTheBudget) {
    using Regions = std::vector<std::size_t>;
    const MixedCandidates::Budget budget{.seconds = 0.0075, .live_bytes = SIZE_MAX};
    EXPECT_THAT(mixed_pauses("-XX:G1HeapWastePercent=0", budget),
                ElementsAre(Regions{1, 4, 3}, Regions{2}, Regions{0}));
    EXPECT_THAT(mixed_pauses("-XX:G1HeapWastePercent=1", budget),
                ElementsAre(Regions{1, 4, 3}, Regions{2}));
    EXPECT_THAT(mixed_pauses("-XX:G1HeapWastePercent=0", {.seconds = 1, .live_bytes = 800 * kib}),
                ElementsAre(Regions{1, 4, 3, 2}, Regions{0}));
    EXPECT_THAT(mixed_pauses("-XX:G1HeapWastePercent=0 -XX:G1MixedGCCountTarget=1", budget),
                ElementsAre(Regions{1, 4, 3, 2, 0}));
}

TEST(PauseChoices, FullPausesAloneAreChosenOnlyWhileMuchOfEdenSurvives) {
    using namespace std::chrono_literals;
    using detail::mib;
    detail::PauseChoice choice;
    // The figures are those of eden, its survivors, promotion, the heap afterwards, and its room.
    const auto young = [&](std::size_t survivors) {
        choice.after_young(
            {200 * mib, survivors, survivors, 200 * mib, 400 * mib, survivors / mib * 500us});
    };
    for (int pause = 0; pause < 3; ++pause) {
        young(10 * mib);
        EXPECT_FALSE(choice.prefers_full());
    }
    young(180 * mib);
    EXPECT_FALSE(choice.prefers_full());
    young(180 * mib);
    EXPECT_TRUE(choice.prefers_full());
    choice.after_full({400 * mib, 200 * mib, 200 * mib, 200 * mib, 400 * mib, 100ms});
    EXPECT_TRUE(choice.prefers_full());
    choice.after_full({400 * mib, 20 * mib, 20 * mib, 200 * mib, 400 * mib, 100ms});
    EXPECT_FALSE(choice.prefers_full());
}

} // namespace
} // namespace tenure::detail
