#pragma once

#include "collectors/estimate.hpp"
#include "collectors/heap_goal.hpp"
#include "config/config.hpp"
#include "os/clock.hpp"
#include "tracing/evacuator.hpp"

namespace tenure::detail {

/// How one young collection went.
struct YoungSample {
    std::size_t eden_bytes = 0; ///< allocated since the previous one
    EvacuationResult result;
    Duration pause{};
    Duration mutator_time{}; ///< since the previous collection ended
    Regions::Usage left{};
};

/// Decides how large the generations are, and when objects are promoted.
///
/// Generations are budgets, not address ranges. Fixed sizing splits the HeapGoal by NewRatio and
/// SurvivorRatio. Adaptive sizing grows eden while collections cost too much time, into any room
/// that the old generation is not using, and shrinks it for a pause goal.
class GenerationSizes {
public:
    struct Policy {
        bool adaptive = false;
        bool promotes_lasting = false; ///< promote from the age at which most objects survive again
        bool uses_initial_survivor_ratio = false; ///< unless SurvivorRatio is set
        std::optional<unsigned> pause_goal_millis{};
        std::size_t max_young_bytes = SIZE_MAX;
        // The young generation's bounds, as percentages of the heap's goal.
        unsigned least_young_percent = 0;
        unsigned most_young_percent = 100;
    };

    struct Limits {
        std::size_t eden_bytes = SIZE_MAX;
        std::size_t survivor_bytes = SIZE_MAX;
    };

    GenerationSizes(const Config& config, const Policy& policy);

    /// Shrinks the young generation to these, but not below the least size that flags give it.
    /// Adaptive sizing may regrow it.
    void limit(const Limits& limits);

    void after_young(const YoungSample& sample);

    /// One that was requested also undoes the growth of eden that earlier load called for.
    void after_old(const HeapGoal::OldCollection& collection);

    /// Counts the program's time and allocation before a full pause that no young one began.
    void note(const HeapGoal::Period& period) { goal_.add(period); }

    /// Lets the old generation hold at least `old_bytes`.
    void admit(std::size_t old_bytes) { old_limit_ = std::max(old_limit_, old_bytes); }

    [[nodiscard]] const HeapGoal& goal() const { return goal_; }
    [[nodiscard]] bool is_young_free() const { return young_is_free_; }
    [[nodiscard]] std::size_t eden_bytes() const { return eden_; }
    [[nodiscard]] std::size_t young_bytes() const { return eden_ + 2 * survivor_; }
    [[nodiscard]] std::size_t old_limit() const { return old_limit_; }
    [[nodiscard]] unsigned tenuring_threshold() const { return tenuring_threshold_; }
    [[nodiscard]] EvacuationPlan evacuation_plan() const {
        return {.tenuring_threshold = tenuring_threshold_, .survivor_bytes = survivor_};
    }

    /// A cautious guess at the share of eden that survives.
    [[nodiscard]] double survival_rate() const;

    /// How much eden can have beside `occupied_bytes`, so that the heap stays within its goal when
    /// `survival_rate` of it is copied.
    [[nodiscard]] std::size_t room_for_eden(std::size_t occupied_bytes, double survival_rate) const;

private:
    [[nodiscard]] std::size_t young_within_flags(std::size_t bytes) const;
    void fit_to_goal();
    void split_young(std::size_t young_bytes);
    void adapt_young(const YoungSample& sample);
    void choose_threshold(const YoungSample& sample);

    const Config& config_;
    const Policy policy_;
    const bool young_is_free_; ///< adaptive, and no flag caps the young generation
    HeapGoal goal_{config_};
    std::size_t eden_ = 0;
    std::size_t survivor_ = 0;
    std::size_t old_limit_ = 0;
    unsigned tenuring_threshold_;

    Estimate survival_{1};
    Estimate time_share_{0, 0.5};
    Estimate pause_seconds_{0, 0.5};
    std::array<std::size_t, Header::max_age + 1> survivors_by_age_{};
};

} // namespace tenure::detail
