#include "soak/delays.hpp"
#include "support/any_flags.hpp"
#include "support/scenario.hpp"

#include <gtest/gtest.h>

#include <iostream>
#include <unistd.h>

namespace tenure::test {
namespace {

Scenario any_scenario(std::uint64_t seed) {
    std::mt19937_64 random{seed};
    const auto choose = [&](std::size_t bound) { return random() % bound; };
    const auto one_of = [&](std::initializer_list<std::size_t> choices) {
        return choices.begin()[choose(choices.size())];
    };
    const std::vector<CollectorHelp> collectors = collector_help();
    const std::string collector = collectors[choose(collectors.size())].flag;
    const std::size_t threads = one_of({1, 2, 2, 3, 3, 4, 6, 12});
    const std::size_t live_bytes = one_of({64 * kb, 128 * kb, 256 * kb, 1 * mb});
    const std::size_t tight_bytes = 2 * mb + threads * std::max(3 * live_bytes, 512 * kb);
    const std::size_t heap_bytes = tight_bytes * one_of({1, 1, 1, 2, 4, 32});
    return {.flags = collector + " " + any_flags(heap_bytes, choose),
            .threads = static_cast<unsigned>(threads),
            .operations = one_of({6000, 18'000, 48'000}) / threads,
            .mutator = {.seed = seed, .live_bytes = live_bytes}};
}

TEST(Soak, TheConfigurationOfTheSeedKeepsItsGraph) {
    start_delays(test_seed());
    Scenario scenario = any_scenario(test_seed());
    const std::string profile = testing::TempDir() + "soak-" + std::to_string(getpid()) + ".pprof";
    if (test_seed() % 4 == 0) {
        scenario.flags += " -XX:HeapProfileInterval=1k -XX:HeapProfilePath=" + profile;
    }
    const Stats stats = run(scenario);
    std::filesystem::remove(profile);
    const DelayCounts counts = delay_counts();
    std::cout << stats.young_collections + stats.old_collections << " collections, "
              << counts.delays << " delays in " << counts.blocks << " blocks\n";
    EXPECT_GT(counts.delays, 0U) << "the library was built without TENURE_SOAK";
}

} // namespace
} // namespace tenure::test
