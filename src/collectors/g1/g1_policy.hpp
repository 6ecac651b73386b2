#pragma once

#include "collectors/background/old_forecast.hpp"
#include "collectors/generational/generation_sizes.hpp"
#include "config/config.hpp"
#include "os/callback.hpp"
#include "os/mapped_vector.hpp"

// How G1 sizes eden, when a cycle starts, and which old regions the pauses after it evacuate.

namespace tenure::detail {

GenerationSizes::Policy g1_sizing(const Config& config);

/// The old generation's occupancy at which a cycle starts.
std::size_t g1_threshold(const Config& config, const OldForecast& forecast, const OldRoom& room);

/// The old regions that wait for a mixed pause, most garbage for their cost first.
class MixedCandidates {
public:
    struct Candidate {
        std::size_t region = 0;
        std::size_t live_bytes = 0;
        double cost = 0; ///< seconds
    };

    struct Budget {
        double seconds = 0;
        std::size_t live_bytes = 0; ///< that there is room to copy
        bool urgent = false;        ///< memory is short, which counts for more than the time
    };

    explicit MixedCandidates(const Config& config) : config_{config} {}

    /// Whether a region has so much garbage that it may be worth its cost.
    [[nodiscard]] bool is_sparse(std::size_t live_bytes) const;

    void add(const Candidate& candidate) { waiting_.push_back(candidate); }
    [[nodiscard]] std::span<Candidate> all() { return waiting_; }
    [[nodiscard]] bool empty() const { return waiting_.empty(); }

    [[nodiscard]] std::size_t quota() const { return quota_; }

    /// Orders them, and drops the worst while their garbage stays under G1HeapWastePercent of
    /// `heap_bytes`. Calls `dropped` with the region of each.
    void rank(std::size_t heap_bytes, const Callback<void(std::size_t)>& dropped);

    /// Moves the regions for one pause to `chosen`, and returns their cost.
    double take(Budget budget, MappedVector<std::size_t>& chosen);

    template <class Predicate>
    void erase_if(Predicate unwanted) {
        waiting_.erase_if([&](const Candidate& candidate) { return unwanted(candidate.region); });
    }

private:
    [[nodiscard]] std::size_t garbage_in(const Candidate& candidate) const {
        return config_.region_bytes - candidate.live_bytes;
    }

    const Config& config_;
    MappedVector<Candidate> waiting_; ///< the best is last
    std::size_t quota_ = 0;           ///< regions a pause, for G1MixedGCCountTarget
};

} // namespace tenure::detail
