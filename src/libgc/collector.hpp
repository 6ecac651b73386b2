#pragma once

#include "libgc/marking.hpp"

namespace tenure::detail::libgc {

/// Starts markings and sweeps, and moves them on, in the program's calls. The caller has the heap's
/// lock. A call from one of the program's hooks, while the collector is at work, does nothing.
class Collector {
public:
    explicit Collector(HeapParts& heap) : heap_{heap} {}

    /// Before `bytes` are allocated, in `count` objects.
    void step(std::size_t bytes, std::size_t count);

    /// Sweeps a little more. Returns false if there was nothing to do.
    bool sweep_more();

    /// Marks everything in one pause, and sweeps. Returns false if collection is disabled, or
    /// `should_stop` has cut it short.
    bool collect(Cause cause, StopFunction should_stop);

    /// Starts a marking if none runs.
    void start();
    /// Does about `duration` of the work of a running marking. Returns whether one still runs.
    bool help(Duration duration);

    /// For when the marks no longer say what has been traced: drops a marking that is running, and
    /// makes the next a full one.
    void distrust_marks();
    void note_fork();

    /// Whether markings can run beside the program. It starts write tracking if need be.
    bool can_mark_concurrently();
    [[nodiscard]] bool is_marking() const { return marking_.has_value(); }

    /// For libgc's statistics.
    struct Totals {
        std::size_t allocated_before = 0; ///< the last collection
        std::size_t reclaimed_last = 0;
        std::size_t reclaimed_before = 0;
        std::size_t freed_since = 0; ///< by GC_free
        Duration cost{};
    };
    Totals totals;

private:
    template <class Work>
    void run(Work work);
    [[nodiscard]] bool is_due(std::size_t bytes) const;
    void begin(bool is_partial, Cause cause);
    void begin_automatically(bool is_partial, Cause cause);
    void advance(Duration debt);
    void stress(std::size_t count);
    [[nodiscard]] Marking::Effort brief_effort() const;
    /// Returns whether the marking is complete.
    bool pause(const Marking::Effort& effort);
    void end();
    void start_helpers();
    void give_up_threads(const std::exception& error);

    HeapParts& heap_;
    Pacer pacer_;
    std::optional<Marking> marking_;
    Address top_ = 0; ///< of the caller's frames, while it is at work here
    bool has_paused_ = false;
    bool is_pausing_ = false;
    bool must_distrust_ = false;   ///< the marks of the running marking, once it ends
    bool marks_are_whole_ = false; ///< the last marking was completed, and can be built on
    bool has_announced_start_ = false;
    bool may_track_ = heap_.config.collector == tenure::Collector::cms;
    bool may_start_threads_ = true;
    Duration debt_{};
    std::size_t stress_count_ = 0;
};

} // namespace tenure::detail::libgc
