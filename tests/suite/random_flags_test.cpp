#include "support/any_flags.hpp"
#include "support/collector_test.hpp"
#include "support/scenario.hpp"

#include <gtest/gtest-spi.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace tenure::test {
namespace {

TENURE_SUITE(RandomFlags);

std::size_t shrinkable_choice(std::size_t bound) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bound));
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
        const std::size_t heap_bytes = *rc::gen::element(12U, 12U, 12U, 6U, 24U, 300U) * mb;
        const Scenario scenario{
            .flags = self_sizing(any_flags(heap_bytes, shrinkable_choice)),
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
