#pragma once

#include "os/clock.hpp"
#include "spaces/regions.hpp"

#include <tenure/stats.hpp>

namespace tenure::detail {

/// Counts what a collector does, and passes its events on.
class Recorder {
public:
    using Sink = std::function<void(const Event&)>;

    Recorder(const Regions& regions, Sink sink) : regions_{regions}, sink_{std::move(sink)} {}

    void count_allocation(std::size_t bytes) { allocated_ += bytes; }
    void uncount_allocation(std::size_t bytes) { allocated_ -= bytes; }
    [[nodiscard]] std::uint64_t allocated_bytes() const { return allocated_; }

    void count_young_collection() { ++young_collections_; }
    void count_old_collection() { ++old_collections_; }
    [[nodiscard]] std::uint64_t collection_count() const {
        return young_collections_ + old_collections_;
    }

    void count_pause(Duration duration) { pauses_.add(duration); }
    void count_checkpoint(Duration duration) { checkpoints_.add(duration); }
    void count_stall(Duration duration) { stalls_.add(duration); }
    void count_pacing(Duration duration) { pacing_.add(duration); }

    std::uint64_t next_id() { return next_id_++; }

    /// An event that ends now.
    [[nodiscard]] Event event(Event::Kind kind, std::uint64_t id, std::string_view name,
                              std::string_view cause, Instant start, std::size_t used_before) const;

    /// May allocate and write to files: never in a pause, nor on a running mutator.
    void publish(const Event& event) { sink_(event); }

    [[nodiscard]] Stats stats() const;

private:
    struct Durations {
        void add(Duration duration);

        std::atomic<std::uint64_t> count{0};
        std::atomic<Duration::rep> total{0};
        std::atomic<Duration::rep> longest{0};
    };

    const Regions& regions_;
    const Sink sink_;
    std::atomic<std::uint64_t> allocated_{0};
    std::atomic<std::uint64_t> young_collections_{0};
    std::atomic<std::uint64_t> old_collections_{0};
    std::atomic<std::uint64_t> next_id_{0};
    Durations pauses_;
    Durations checkpoints_;
    Durations stalls_;
    Durations pacing_;
};

} // namespace tenure::detail
