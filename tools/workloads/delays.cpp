#include "workloads/delays.hpp"

#include <algorithm>

namespace workloads {

Percentiles percentiles_of(std::vector<Delay> samples) {
    if (samples.empty()) {
        return {};
    }
    std::sort(samples.begin(), samples.end());
    const auto at = [&](std::size_t in_ten_thousand) -> double {
        const std::size_t rank = (samples.size() * in_ten_thousand + 9'999) / 10'000;
        return samples[rank - 1].count();
    };
    return {samples.size(), at(5'000), at(9'900), at(9'990), at(9'999), at(10'000)};
}

} // namespace workloads
