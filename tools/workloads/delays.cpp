#include "workloads/delays.hpp"

#include <algorithm>
#include <cmath>

namespace workloads {
namespace {

std::vector<double> curve_of(const std::vector<Delay>& sorted) {
    std::vector<double> curve{sorted.front().count()};
    for (std::size_t above = sorted.size(); above > 0;) {
        const double one_in =
            std::pow(10, static_cast<double>(curve.size()) / curve_steps_per_nine);
        above = static_cast<std::size_t>(static_cast<double>(sorted.size()) / one_in);
        curve.push_back(sorted[sorted.size() - above - 1].count());
    }
    return curve;
}

} // namespace

Percentiles percentiles_of(std::vector<Delay> samples) {
    if (samples.empty()) {
        return {};
    }
    std::sort(samples.begin(), samples.end());
    const auto at = [&](std::size_t in_ten_thousand) -> double {
        const std::size_t rank = (samples.size() * in_ten_thousand + 9'999) / 10'000;
        return samples[rank - 1].count();
    };
    return {samples.size(), at(5'000),  at(9'900),        at(9'990),
            at(9'999),      at(10'000), curve_of(samples)};
}

} // namespace workloads
