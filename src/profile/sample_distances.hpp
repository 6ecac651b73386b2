#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace tenure::detail {

/// The distances between sample points, which lie among the allocated bytes as the events of a
/// Poisson process do in time. An object that has one of them is sampled. So no pattern in a
/// program can keep in step with them, and an object's chance depends only on its size.
class SampleDistances {
public:
    constexpr SampleDistances() = default;
    explicit SampleDistances(std::uint64_t seed) : state_{seed} {}

    /// The bytes before the next point.
    std::size_t next(std::size_t interval) {
        // A linear congruential generator with Knuth's constants. Only its high bits are used.
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        const double uniform = static_cast<double>((state_ >> 16) + 1) * 0x1p-48;
        return interval == 1
                   ? 0
                   : static_cast<std::size_t>(-std::log(uniform) * static_cast<double>(interval));
    }

    /// How many objects a sampled one of `bytes` stands for: the inverse of its chance.
    static double weight(std::size_t bytes, std::size_t interval) {
        return interval == 1
                   ? 1
                   : -1 / std::expm1(-static_cast<double>(bytes) / static_cast<double>(interval));
    }

private:
    std::uint64_t state_ = 0;
};

} // namespace tenure::detail
