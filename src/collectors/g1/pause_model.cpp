#include "collectors/g1/pause_model.hpp"

namespace tenure::detail {
namespace {

// With less work than this, the time says more about waking the workers than about the work.
constexpr double least_slots = 512;
constexpr double least_bytes = 128 * kib;

std::size_t as_size(double value) { return static_cast<std::size_t>(std::clamp(value, 0.0, 1e15)); }

/// A pause in which the machine stood still must not shrink eden a hundredfold.
void add_bounded(Estimate& estimate, double sample) {
    constexpr double largest_jump = 4;
    estimate.add(estimate.samples() == 0 ? sample
                                         : std::min(sample, largest_jump * estimate.mean()));
}

/// Updates the cost of a unit. Returns the seconds of `time` that it attributes to the `units`; the
/// rest counts as the pause's fixed cost.
double learn(Estimate& unit_cost, Duration time, double units, double least_units) {
    if (units >= least_units) {
        add_bounded(unit_cost, seconds(time) / units);
        return seconds(time);
    }
    // An estimate that is too high shrinks the pauses until they are too small to correct it. So a
    // small pause may still lower the estimate.
    if (units > 0 && unit_cost.samples() != 0) {
        unit_cost.add(std::min(unit_cost.mean(), seconds(time) / units));
    }
    return 0;
}

} // namespace

void PauseModel::add(const YoungSample& sample) {
    const EvacuationResult& result = sample.result;
    const auto slots = static_cast<double>(result.remembered_slots);
    const auto bytes = static_cast<double>(result.survivor_bytes + result.promoted_bytes +
                                           result.old_bytes + result.swept_bytes);
    const double fixed = seconds(sample.pause) -
                         learn(per_slot_, result.scanning, slots, least_slots) -
                         learn(per_byte_, result.copying, bytes, least_bytes);
    add_bounded(fixed_, fixed);

    if (const auto eden = static_cast<double>(sample.eden_bytes); eden >= least_bytes) {
        survival_.add(static_cast<double>(result.bytes_by_age[0] + result.swept_bytes) / eden);
        if (result.old_bytes == 0) {
            slots_per_eden_byte_.add(slots / eden);
        }
    }
}

double PauseModel::cost_of_eden_byte() const {
    return std::min(1.0, survival_.padded()) * per_byte_.padded() +
           slots_per_eden_byte_.padded(1) * per_slot_.padded();
}

double PauseModel::young_cost(std::size_t eden_bytes, std::size_t survivor_bytes) const {
    return fixed_.padded(1) + static_cast<double>(eden_bytes) * cost_of_eden_byte() +
           static_cast<double>(survivor_bytes) * per_byte_.padded();
}

double PauseModel::region_cost(std::size_t live_bytes, std::size_t cards) const {
    return static_cast<double>(live_bytes) * per_byte_.padded() +
           static_cast<double>(cards) * per_slot_.padded();
}

// If the fixed cost alone misses the goal, a tiny eden would only make more pauses that miss it.
GenerationSizes::Limits PauseModel::limits_for(double seconds, std::size_t survivor_bytes) const {
    const double for_eden = std::max(seconds - young_cost(0, survivor_bytes), seconds / 4);
    return {.eden_bytes = as_size(for_eden / std::max(cost_of_eden_byte(), 1e-15)),
            .survivor_bytes = as_size(seconds / 2 / per_byte_.padded())};
}

std::size_t PauseModel::slots_in(double seconds) const {
    return as_size(seconds / per_slot_.padded());
}

} // namespace tenure::detail
