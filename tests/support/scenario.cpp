#include "support/scenario.hpp"

#include <gtest/gtest.h>

#include <iostream>

namespace tenure::test {
namespace {

std::uint64_t collections(const Heap& heap) {
    const Stats stats = heap.stats();
    return stats.young_collections + stats.old_collections;
}

void mutate(Heap& heap, const MutatorSettings& settings, std::size_t operations, bool exact) {
    constexpr std::size_t round = 1000;
    RandomMutator mutator{settings};
    std::mt19937_64 random{~settings.seed};
    std::uint64_t checked_at = 0;
    for (std::size_t done = 0; done < operations; done += round) {
        mutator.step(std::min(round, operations - done));
        const Stacks stacks = random() % 2 == 0 ? Stacks::scan : Stacks::ignore;
        const auto choice = random() % 32;
        if (choice == 0) {
            heap.collect(stacks);
        } else if (choice < 4) {
            heap.collect_young(stacks);
        }
        // Not every time: a check heals each stale reference before an operation can meet it.
        if (collections(heap) != checked_at && random() % 2 == 0) {
            checked_at = collections(heap);
            mutator.check();
        }
    }
    heap.collect_young();
    mutator.check();
    heap.collect();
    mutator.check();
    heap.verify();
    if (exact) {
        mutator.check_dead(heap);
    }
}

Stats run_threads(const Scenario& scenario, const std::string& description) {
    Heap heap{scenario.flags};
    SharedObjects shared;
    // Another thread's stale words, or a collect() that is not a complete one, may keep garbage.
    const bool exact =
        scenario.threads == 1 && scenario.flags.find("ExplicitGC") == std::string::npos;
    const auto run_one = [&](unsigned index) {
        MutatorSettings settings = scenario.mutator;
        settings.seed += std::uint64_t{index} << 32;
        settings.shared = &shared;
        EXPECT_NO_THROW(mutate(heap, settings, scaled(scenario.operations), exact)) << description;
    };
    // Every attached thread works: the stale words of one that only waited would never change, and
    // would keep ever more garbage.
    std::vector<std::jthread> threads;
    for (unsigned i = 1; i < scenario.threads; ++i) {
        threads.push_back(attached_thread(heap, [&, i] { run_one(i); }));
    }
    // Making the shared objects left their addresses where the mutator's frames have padding.
    scrub_stack();
    out_of_line([&] { run_one(0); });
    scrub_stack();
    threads.clear();
    EXPECT_NO_THROW(shared.check()) << description;
    return heap.stats();
}

} // namespace

Stats run(const Scenario& scenario) {
    const std::string description = "seed " + std::to_string(scenario.mutator.seed) + ", threads " +
                                    std::to_string(scenario.threads) + ", flags " + scenario.flags;
    std::cout << description << '\n' << std::flush;
    const long owners_before = undestroyed_owners();
    const Stats stats = run_threads(scenario, description);
    EXPECT_EQ(undestroyed_owners(), owners_before) << description;
    return stats;
}

} // namespace tenure::test
