#pragma once

#include <array>
#include <cstddef>

namespace tenure::profile {

enum Measure { allocated_objects, allocated_bytes, used_objects, used_bytes };
constexpr std::size_t measure_count = 4;

/// By Measure. They are estimates, and in floating point no sum of them overflows.
using Amounts = std::array<double, measure_count>;

/// The profile that is reported on, and the one that it is compared with.
enum class Side { current, base };

/// What a line, a type or a stack has in each profile.
struct Tally {
    void add(Side side, const Amounts& amounts) {
        Amounts& sums = side == Side::base ? base : current;
        for (std::size_t measure = 0; measure < measure_count; ++measure) {
            sums[measure] += amounts[measure];
        }
    }

    void add(const Tally& other) {
        add(Side::current, other.current);
        add(Side::base, other.base);
    }

    [[nodiscard]] double change(Measure measure) const { return current[measure] - base[measure]; }

    Amounts current{};
    Amounts base{};
};

} // namespace tenure::profile
