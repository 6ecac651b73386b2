#include "collectors/background/old_budget.hpp"

#include "os/rules.hpp"

namespace tenure::detail {

std::size_t OldBudget::occupancy() const {
    return heap_.generations.old_occupancy(regions_.usage());
}

bool OldBudget::is_tight() const {
    return regions_.free_bytes() + heap_.generations.eden_taken() <
           std::max(4 * regions_.region_bytes(), regions_.max_bytes() / 64);
}

void OldBudget::plan(bool cycle_runs) {
    const Config& config = heap_.core.config;
    const GenerationSizes& sizes = heap_.sizes;
    // A full collection needs no room for survivors, so before one eden may use it all.
    next_is_full_ = is_tight();
    heap_.open_eden(sizes.eden_bytes(), next_is_full_ ? 0 : sizes.survival_rate());

    const std::size_t occupied = occupancy();
    settled_ = std::min(settled_, occupied);
    const std::size_t ceiling =
        config.soft_max_heap_bytes ? sizes.goal().bytes() : sizes.goal().most_bytes();
    outrun_ = ceiling < config.max_heap_bytes &&
              occupied > std::max(ceiling / 8 * 7, settled_ + settled_ / 8);
    threshold_ = threshold_rule_(config, forecast,
                                 {.heap_goal = sizes.goal().bytes(),
                                  .heap_capacity = capacity(),
                                  .old_capacity = sizes.old_limit(),
                                  .young_bytes = sizes.young_bytes(),
                                  .settled = settled_});
    // Under a tight goal, cycles would follow each other at once, and find nothing.
    if (ceiling < config.max_heap_bytes && !config.has_fixed_ihop() &&
        !config.cms_initiating_occupancy_fraction) {
        threshold_ = std::max(threshold_, settled_ + settled_ / 16);
    }
    // Objects that are born old bring on a pause at the threshold, and now and then beyond it.
    const std::size_t growth = !cycle_runs && occupied < threshold_
                                   ? std::max(threshold_ - occupied, sizes.eden_bytes() / 4)
                                   : std::max(sizes.eden_bytes(), occupied / 8);
    heap_.generations.limit_old(heap_.generations.old_bytes() + growth);
}

bool OldBudget::is_cycle_due(const Request& request, std::size_t more_bytes) const {
    TENURE_HOLDS(heap_.lock);
    if (!is_young(request.kind)) {
        more_bytes += regions_.run_bytes(request.bytes);
    }
    return occupancy() + more_bytes >= threshold_ || heap_.sizes.goal().wants_review();
}

bool OldBudget::has_room_for_young(Cause cause) const {
    return (cause == Cause::explicit_request || !next_is_full_) &&
           heap_.generations.survivors_fit();
}

void OldBudget::after_young(std::size_t bytes_before, std::size_t promoted_bytes) {
    const std::size_t bytes_after = heap_.generations.old_bytes();
    // What was born old and has been freed again is no growth.
    const std::size_t kept = std::min(bytes_before, minus_or_zero(bytes_after, promoted_bytes));
    const std::size_t growth = promoted_bytes + minus_or_zero(kept, old_bytes_after_young_);
    forecast.grew(Clock::now(), growth);
    growth_ += growth;
    old_bytes_after_young_ = bytes_after;
}

void OldBudget::after_old() {
    old_bytes_after_young_ = heap_.generations.old_bytes();
    settled_ = occupancy();
}

void OldBudget::admit(const Request& request) {
    Generations& generations = heap_.generations;
    generations.raise_old_limit(generations.old_bytes() + regions_.run_bytes(request.bytes));
}

std::size_t OldBudget::capacity() const {
    const std::size_t needed = regions_.usage().old_taken + heap_.sizes.young_bytes();
    return std::clamp(needed, heap_.sizes.goal().bytes(), regions_.max_bytes());
}

} // namespace tenure::detail
