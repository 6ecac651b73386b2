#pragma once

#include "collectors/generational/generation_sizes.hpp"

namespace tenure::detail {

/// Predicts the length of an evacuation pause, in seconds, from those that it has seen:
///
///     fixed + remembered slots × cost of a slot + live bytes × cost of a byte
///
/// Every term is padded by its spread. It reads no clock.
class PauseModel {
public:
    void add(const YoungSample& sample);

    [[nodiscard]] double young_cost(std::size_t eden_bytes, std::size_t survivor_bytes) const;
    [[nodiscard]] double region_cost(std::size_t live_bytes, std::size_t cards) const;

    /// The largest eden and survivor space for pauses of `seconds`.
    [[nodiscard]] GenerationSizes::Limits limits_for(double seconds,
                                                     std::size_t survivor_bytes) const;

    /// How many remembered slots can be scanned in `seconds`.
    [[nodiscard]] std::size_t slots_in(double seconds) const;

private:
    [[nodiscard]] double cost_of_eden_byte() const;

    // The guesses are for a slow machine, and a program that keeps all that it makes.
    Estimate fixed_{200e-6};
    Estimate per_slot_{30e-9};
    Estimate per_byte_{1.5e-9};
    Estimate survival_{1};
    Estimate slots_per_eden_byte_{0};
};

} // namespace tenure::detail
