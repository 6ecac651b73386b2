#pragma once

#include <cstddef>
#include <cstdint>

// For a soak, run a test program directly, since CTest limits its time:
//
//     TENURE_TEST_SCALE=100 TENURE_TEST_SEED=7 tenure_suite --gtest_filter='Random*'

namespace tenure::test {

/// `count` times TENURE_TEST_SCALE, and at least 1. The scale is 1 by default, less in a build
/// with a sanitizer.
std::size_t scaled(std::size_t count);

/// TENURE_TEST_SEED, or 1.
std::uint64_t test_seed();

} // namespace tenure::test
