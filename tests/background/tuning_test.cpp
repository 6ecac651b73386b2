#include "collectors/cms/cms_policy.hpp"
#include "collectors/g1/g1_policy.hpp"
#include "collectors/generational/overhead_limit.hpp"
#include "collectors/periodic_policy.hpp"
#include "config/compression.hpp"

#include <gtest/gtest.h>

// What HotSpot's tuning flags do to the policies, with times and sizes that the tests make up.

namespace tenure::detail {
namespace {

using namespace std::chrono_literals;

Config tuned(const std::string& flags) {
    return resolve_config({.flags = "-Xms1000m -Xmx1000m -XX:G1HeapRegionSize=1m " + flags});
}

struct G1Sizes {
    explicit G1Sizes(const std::string& flags) : config{tuned(flags)} {}

    /// After pauses that take so much time that eden grows as far as it may.
    std::size_t busy_megabytes() {
        for (int pause = 0; pause < 20; ++pause) {
            sizes.after_young(
                {.eden_bytes = sizes.eden_bytes(), .result = {}, .pause = 1s, .mutator_time = 1s});
        }
        return sizes.young_bytes() / mib;
    }

    /// Under a pause goal that no eden meets.
    std::size_t hurried_megabytes() {
        sizes.limit({.eden_bytes = 0, .survivor_bytes = 0});
        return sizes.young_bytes() / mib;
    }

    const Config config;
    GenerationSizes sizes{config, g1_sizing(config)};
};

TEST(Tuning, G1NewSizePercentWinsOverThePauseGoalButNotOverACap) {
    EXPECT_EQ(G1Sizes{""}.hurried_megabytes(), 1U);
    EXPECT_EQ(G1Sizes{"-XX:G1NewSizePercent=40"}.hurried_megabytes(), 400U);
    EXPECT_EQ(G1Sizes{"-XX:G1NewSizePercent=40 -XX:MaxNewSize=50m"}.hurried_megabytes(), 50U);
    EXPECT_EQ(G1Sizes{"-XX:G1NewSizePercent=100"}.hurried_megabytes(), 999U);
}

TEST(Tuning, G1NewSizePercentFollowsTheGoal) {
    G1Sizes heap{"-Xms8m -XX:G1NewSizePercent=40"};
    heap.sizes.after_old({.live_bytes = 200 * mib, .kept_bytes = 200 * mib, .took = 1s});
    EXPECT_GT(heap.sizes.goal().bytes(), 200 * mib);
    EXPECT_EQ(heap.sizes.young_bytes(), heap.sizes.goal().bytes() * 40 / 100);
}

TEST(Tuning, G1MaxNewSizePercentStopsEdensGrowth) {
    EXPECT_EQ(G1Sizes{""}.busy_megabytes(), 1000U);
    EXPECT_EQ(G1Sizes{"-XX:G1MaxNewSizePercent=20"}.busy_megabytes(), 200U);
}

TEST(Tuning, TargetSurvivorRatioSetsTheAgeOfPromotion) {
    const auto threshold = [](const std::string& flag) {
        const Config config = tuned("-Xmn100m " + flag);
        GenerationSizes sizes{config, {}};
        // Each age fills 15% of a survivor space.
        YoungSample sample;
        std::fill_n(sample.result.bytes_by_age.begin(), 7, 3 * mib / 2);
        sizes.after_young(sample);
        return sizes.tenuring_threshold();
    };
    EXPECT_EQ(threshold("-XX:TargetSurvivorRatio=10"), 1U);
    EXPECT_EQ(threshold(""), 4U);
    EXPECT_EQ(threshold("-XX:TargetSurvivorRatio=80"), 6U);
}

TEST(Tuning, InitialTenuringThresholdHoldsForTheFirstPause) {
    G1Sizes heap{"-XX:InitialTenuringThreshold=2"};
    EXPECT_EQ(heap.sizes.evacuation_plan().tenuring_threshold, 2U);
    heap.busy_megabytes();
    EXPECT_EQ(heap.sizes.evacuation_plan().tenuring_threshold, 15U);
}

TEST(Tuning, MinHeapSizeLetsTheGoalFallBelowTheInitialSize) {
    for (const auto& [flag, megabytes] : {std::pair{"", 1000U}, {"-XX:MinHeapSize=50m", 50U}}) {
        const Config config = tuned(flag);
        HeapGoal goal{config};
        EXPECT_EQ(goal.bytes(), 1000 * mib);
        goal.after_old({.live_bytes = mib, .kept_bytes = mib, .took = 1ms});
        EXPECT_EQ(goal.bytes(), megabytes * mib);
    }
}

TEST(Tuning, ZProactiveSwitchesOffTheReviewsOfZgcAlone) {
    const auto reviews = [](const std::string& flags) {
        const Config config = tuned("-Xms8m " + flags);
        HeapGoal goal{config};
        goal.after_old({.live_bytes = 100 * mib, .kept_bytes = 100 * mib, .took = 1ms});
        goal.add({.elapsed = 1h, .allocated_bytes = 10'000 * mib});
        return goal.wants_review();
    };
    EXPECT_TRUE(reviews("-XX:-ZProactive"));
    if (is_built_in(Collector::zgc)) {
        EXPECT_TRUE(reviews("-XX:+UseZGC"));
        EXPECT_FALSE(reviews("-XX:+UseZGC -XX:-ZProactive"));
    }
}

constexpr OldRoom whole_heap{
    .heap_goal = 1000 * mib, .heap_capacity = 1000 * mib, .old_capacity = 1000 * mib};

TEST(Tuning, G1UseAdaptiveIHOPDecidesWhetherMeasurementsMoveTheThreshold) {
    const OldForecast blank{Instant{}};
    OldForecast slow_growth = blank;
    slow_growth.grew(Instant{} + 1s, kib);
    slow_growth.cycle_took(1s);
    const Config fixed = tuned("-XX:-G1UseAdaptiveIHOP");
    const Config adaptive = tuned("-XX:+G1UseAdaptiveIHOP -XX:InitiatingHeapOccupancyPercent=30");
    EXPECT_EQ(g1_threshold(fixed, slow_growth, whole_heap), 450 * mib);
    EXPECT_EQ(g1_threshold(adaptive, blank, whole_heap), 300 * mib);
    EXPECT_GT(g1_threshold(adaptive, slow_growth, whole_heap), 890 * mib);
}

TEST(Tuning, CMSBootstrapOccupancyStartsTheFirstCycle) {
    EXPECT_EQ(
        cms_threshold(tuned("-XX:CMSBootstrapOccupancy=20"), OldForecast{Instant{}}, whole_heap),
        200 * mib);
}

TEST(Tuning, G1MixedGCLiveThresholdPercentChoosesTheCandidates) {
    const auto takes = [](const std::string& flag, std::size_t live_percent) {
        const Config config = tuned(flag);
        return MixedCandidates{config}.is_sparse(mib * live_percent / 100);
    };
    EXPECT_TRUE(takes("", 84));
    EXPECT_FALSE(takes("", 86));
    EXPECT_TRUE(takes("-XX:G1MixedGCLiveThresholdPercent=90", 86));
    EXPECT_FALSE(takes("-XX:G1MixedGCLiveThresholdPercent=50", 51));
}

TEST(Tuning, G1OldCSetRegionThresholdPercentCapsAMixedPause) {
    const auto regions_taken = [](const std::string& flag) {
        const Config config = tuned(flag);
        MixedCandidates candidates{config};
        for (std::size_t region = 0; region < 160; ++region) {
            candidates.add({.region = region, .cost = 1e-6});
        }
        candidates.rank(0, [](std::size_t /*region*/) {});
        MappedVector<std::size_t> chosen;
        candidates.take({.seconds = 1}, chosen);
        return chosen.size();
    };
    EXPECT_EQ(regions_taken(""), 100U);
    EXPECT_EQ(regions_taken("-XX:G1OldCSetRegionThresholdPercent=3"), 30U);
}

TEST(Tuning, GCTimeLimitAndGCHeapFreeLimitSayWhatIsFutile) {
    const auto is_futile = [](const std::string& flags) {
        OverheadLimit limit{tuned(flags)};
        limit.after_full({.pause = 9s, .mutator_time = 1s, .used_bytes = 90, .max_bytes = 100});
        return limit.is_near();
    };
    EXPECT_FALSE(is_futile("-XX:GCTimeLimit=89"));
    EXPECT_FALSE(is_futile("-XX:GCHeapFreeLimit=11"));
    EXPECT_TRUE(is_futile("-XX:GCTimeLimit=89 -XX:GCHeapFreeLimit=11"));
}

TEST(Tuning, APeriodicCollectionWaitsForAQuietIntervalAndALowLoad) {
    const std::string flags = "-XX:G1PeriodicGCInterval=1000 -XX:G1PeriodicGCSystemLoadThreshold=2";
    const Instant start{};
    PeriodicPolicy policy{tuned(flags), start};
    EXPECT_FALSE(policy.is_due({start + 999ms}));
    EXPECT_FALSE(policy.is_due({start + 1s, 1}));
    EXPECT_FALSE(policy.is_due({start + 2s, 1, 2.5}));
    EXPECT_TRUE(policy.is_due({start + 2s, 1, 1.5}));
    EXPECT_EQ(PeriodicPolicy::interval_of(tuned(flags + " -XX:+UseSerialGC")), 0s);
}

} // namespace
} // namespace tenure::detail
