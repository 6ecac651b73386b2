#pragma once

#include <cstdio>
#include <cstdlib>

namespace tenure::test {

/// Aborts, so that libFuzzer keeps the input.
inline void require(bool holds, const char* rule) {
    if (!holds) {
        std::fprintf(stderr, "Broken rule: %s\n", rule);
        std::abort();
    }
}

} // namespace tenure::test
