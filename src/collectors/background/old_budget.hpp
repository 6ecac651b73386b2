#pragma once

#include "collectors/background/old_forecast.hpp"
#include "collectors/generational/generational_heap.hpp"

namespace tenure::detail {

/// Decides how far the old generation may grow before a concurrent cycle is due, and whether a
/// young pause still has room. The caller holds the pause lock.
class OldBudget {
public:
    /// A collector's rule for the occupancy at which a cycle starts.
    using Threshold = std::size_t (*)(const Config&, const OldForecast&, const OldRoom&);

    OldBudget(GenerationalHeap& heap, Threshold threshold)
        : heap_{heap}, regions_{heap.core.memory.regions}, threshold_rule_{threshold} {}

    /// Sets the allowances of both generations until the next collection.
    void plan(bool cycle_runs);

    /// Whether the old generation is at the threshold, given the request and `more_bytes` of
    /// growth.
    [[nodiscard]] bool is_cycle_due(const Request& request, std::size_t more_bytes) const;

    /// Whether the old generation has left eden no room within the heap's goal. It needs no lock.
    [[nodiscard]] bool is_outrun() const { return outrun_; }

    [[nodiscard]] bool has_room_for_young(Cause cause) const;

    /// `bytes_before` is the old generation's size before that collection.
    void after_young(std::size_t bytes_before, std::size_t promoted_bytes);

    /// After a sweep or a full collection.
    void after_old();

    /// How much the old generation has grown since the last call.
    std::size_t take_growth() { return std::exchange(growth_, 0); }

    /// As in PausePolicy.
    void admit(const Request& request);

    /// The heap's present size: its goal, or more if the old generation has outgrown that.
    [[nodiscard]] std::size_t capacity() const;

    OldForecast forecast{Clock::now()};

private:
    [[nodiscard]] std::size_t occupancy() const;
    [[nodiscard]] bool is_tight() const;

    GenerationalHeap& heap_;
    const Regions& regions_;
    const Threshold threshold_rule_;
    std::size_t threshold_ = 0;
    std::size_t settled_ = 0; ///< the least occupancy since the last cycle
    std::size_t old_bytes_after_young_ = 0;
    std::size_t growth_ = 0;
    bool next_is_full_ = false;
    std::atomic<bool> outrun_{false};
};

} // namespace tenure::detail
