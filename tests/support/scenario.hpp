#pragma once

#include "support/random_mutator.hpp"

#include <string>

namespace tenure::test {

struct Scenario {
    std::string flags;
    unsigned threads = 1;
    std::size_t operations = 50'000; ///< of each thread, before scaled()
    MutatorSettings mutator{};       ///< of each thread; its seed is that of the first
};

/// Makes a heap and runs a RandomMutator on each thread, with explicit collections among those that
/// allocation causes. Each graph is checked after collections. A fault fails the current test.
/// Prints the seed and the flags first, so that a crash shows them too.
Stats run(const Scenario& scenario);

} // namespace tenure::test
