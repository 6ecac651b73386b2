#include "support/run_length.hpp"

#include "support/sanitizers.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>

namespace tenure::test {
namespace {

#if defined(TENURE_TEST_TSAN)
constexpr double default_scale = 0.05;
#elif defined(TENURE_TEST_ASAN)
constexpr double default_scale = 0.25;
#else
constexpr double default_scale = 1;
#endif

template <class Number>
Number from_environment(const char* name, Number fallback) {
    const char* const text = std::getenv(name);
    if (text == nullptr) {
        return fallback;
    }
    std::istringstream in{text};
    Number value{};
    if (*text == '-' || !(in >> value) || !in.eof()) {
        throw std::invalid_argument{std::string{name} + " must be a number from 0 up: " + text};
    }
    return value;
}

} // namespace

std::size_t scaled(std::size_t count) {
    static const double scale = from_environment("TENURE_TEST_SCALE", default_scale);
    return static_cast<std::size_t>(std::max(1.0, scale * static_cast<double>(count)));
}

std::uint64_t test_seed() {
    static const auto seed = from_environment<std::uint64_t>("TENURE_TEST_SEED", 1);
    return seed;
}

} // namespace tenure::test
