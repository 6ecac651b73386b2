#include "support/collector_test.hpp"
#include "support/scenario.hpp"

#include <gtest/gtest-spi.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace tenure::test {
namespace {

TENURE_SUITE(RandomFlags);

/// One of `choices` or, as often, nothing, which is also what a failure shrinks to.
std::string maybe(const std::vector<std::string>& choices) {
    const int count = static_cast<int>(choices.size());
    const int choice = *rc::gen::resize(100, rc::gen::inRange(0, 2 * count)) - count;
    return choice < 0 ? "" : " " + choices[static_cast<std::size_t>(choice)];
}

std::string any_flags() {
    const std::vector<std::vector<std::string>> groups{
        {"-Xmx6m", "-Xmx24m", "-Xmx300m"},
        {"-Xms1m", "-Xms5m"},
        {"-Xmn256k", "-Xmn3m", "-XX:NewSize=1m", "-XX:NewRatio=1", "-XX:NewRatio=12"},
        {"-XX:SurvivorRatio=1", "-XX:SurvivorRatio=100", "-XX:InitialSurvivorRatio=3"},
        {"-XX:MaxTenuringThreshold=0", "-XX:MaxTenuringThreshold=1", "-XX:MaxTenuringThreshold=16"},
        {"-XX:ParallelGCThreads=1", "-XX:ParallelGCThreads=5"},
        {"-XX:-UseParallelOldGC", "-XX:-UseAdaptiveSizePolicy", "-XX:MaxGCPauseMillis=1"},
        {"-XX:MinHeapFreeRatio=0 -XX:MaxHeapFreeRatio=0", "-XX:MaxHeapFreeRatio=100"},
        {"-XX:-UseTLAB", "-XX:TLABSize=2k", "-XX:TLABSize=128k"},
        {"-XX:+AlwaysPreTouch", "-XX:-UseTransparentHugePages"},
        {"-XX:+DisableExplicitGC", "-XX:+ScavengeBeforeFullGC", "-XX:-UseGCOverheadLimit"},
        {"-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC", "-Xcheck:refs"},
        {"-XX:GCStressInterval=1009"},
        {"-XX:+ExplicitGCInvokesConcurrent"},
        {"-XX:-ParallelRefProcEnabled", "-XX:SoftRefLRUPolicyMSPerMB=0",
         "-XX:+UseStringDeduplication"},
        {"-XX:InitiatingHeapOccupancyPercent=0 -XX:CMSInitiatingOccupancyFraction=0"},
        {"-XX:G1HeapWastePercent=0", "-XX:G1MixedGCCountTarget=1", "-XX:G1HeapRegionSize=256k"},
        {"-XX:ConcGCThreads=3", "-XX:-UseParNewGC", "-XX:+CMSScavengeBeforeRemark"},
    };
    std::string flags = "-Xmx12m";
    for (const auto& group : groups) {
        flags += maybe(group);
    }
    return flags;
}

/// RapidCheck must see a failure to shrink it.
std::string failures_of(const Scenario& scenario) {
    using Reporter = testing::ScopedFakeTestPartResultReporter;
    testing::TestPartResultArray results;
    {
        const Reporter reporter{Reporter::INTERCEPT_ALL_THREADS, &results};
        run(scenario);
    }
    return results.size() == 0 ? "" : results.GetTestPartResult(0).message();
}

TEST_P(RandomFlags, NoCombinationDamagesTheGraph) {
    // The number of cases is scaled, so the length of each is not.
    const std::size_t operations = std::max<std::size_t>(1, 4000 * 1000 / scaled(1000));
    const std::string parameters =
        "seed=" + std::to_string(test_seed()) + " max_success=" + std::to_string(scaled(16));
    setenv("RC_PARAMS", parameters.c_str(), 0);
    EXPECT_TRUE(rc::check([&] {
        const Scenario scenario{
            .flags = flags(any_flags()),
            .threads = *rc::gen::element(1U, 2U, 3U),
            .operations = operations,
            .mutator = {.seed = *rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()),
                        .live_bytes = 256 * kb}};
        if (const std::string failure = failures_of(scenario); !failure.empty()) {
            RC_FAIL(failure);
        }
    }));
}

} // namespace
} // namespace tenure::test
