#pragma once

#include "events/heap_event.hpp"
#include "heap/scope_tally.hpp"
#include "os/clock.hpp"
#include "references/type_unloader.hpp"
#include "spaces/regions.hpp"

namespace tenure::detail {

class Threads;

/// Counts what a collector does, and passes its events on.
class Recorder {
public:
    using Sink = std::function<void(const HeapEvent&)>;

    /// The clock, the heap's use and the processor times, as read at an event's start or end.
    struct Mark {
        Instant time;
        HeapUse use;
        os::ProcessorTimes processor;
    };

    Recorder(const Regions& regions, const TypeUnloader& types, const Threads& threads, Sink sink)
        : regions_{regions}, types_{types}, threads_{threads}, sink_{std::move(sink)} {}

    void count_allocation(std::size_t bytes) { allocated_ += bytes; }
    void uncount_allocation(std::size_t bytes) { allocated_ -= bytes; }
    [[nodiscard]] std::uint64_t allocated_bytes() const { return allocated_; }

    void count_young_collection() { ++young_collections_; }
    void count_old_collection() { ++old_collections_; }
    [[nodiscard]] std::uint64_t old_collection_count() const { return old_collections_; }
    [[nodiscard]] std::uint64_t collection_count() const {
        return young_collections_ + old_collections_;
    }

    void count_pause(Duration duration) { pauses_.add(duration); }
    void count_checkpoint(Duration duration) { checkpoints_.add(duration); }
    void count_stall(Duration duration) { stalls_.add(duration); }

    /// For one of the short delays among the Activities. Each sort is reported as one sum, after
    /// the next pause or cycle.
    void count_delay(Activity sort, Duration duration);

    /// Publishes the sums of the delays and of the scopes since the last call.
    void report_sums();

    /// Without budgets, eden's capacity is all the committed memory that the others leave.
    void set_budgets(std::size_t eden, std::size_t survivor, std::size_t old);

    /// Has each Mark include processor times. That is off until someone listens, since it takes a
    /// system call whose cost grows with the number of threads.
    void measure_processor_times() { measures_processor_ = true; }

    std::uint64_t next_id() { return next_id_++; }

    [[nodiscard]] Mark mark() const;

    /// An event that ends now, or at `end`.
    [[nodiscard]] HeapEvent event(Event::Kind kind, std::uint64_t id, Activity activity,
                                  Cause cause, const Mark& start) const {
        return event(kind, id, activity, cause, start, mark());
    }
    [[nodiscard]] HeapEvent event(Event::Kind kind, std::uint64_t id, Activity activity,
                                  Cause cause, const Mark& start, const Mark& end) const;

    /// May allocate and write to files: never in a pause, nor on a running mutator.
    void publish(const HeapEvent& event);

    /// Publishes an event without a cause that ends now.
    void report(Event::Kind kind, std::uint64_t id, Activity activity, Event::Generation generation,
                const Mark& start) {
        HeapEvent made = event(kind, id, activity, Cause::none, start);
        made.generation = generation;
        publish(made);
    }

    /// Any thread may call these.
    [[nodiscard]] Stats stats() const;
    [[nodiscard]] Duration uptime() const { return Clock::now() - birth_; }

private:
    struct Durations {
        void add(Duration duration);

        std::atomic<std::uint64_t> count{0};
        std::atomic<Duration::rep> total{0};
        std::atomic<Duration::rep> longest{0};
    };

    static constexpr std::array delay_sorts{
        Activity::allocation_assist, Activity::allocation_pacing, Activity::finalizer_wait,
        Activity::external_memory_wait, Activity::reference_wait};

    [[nodiscard]] HeapUse use() const;
    void add_scopes_to(Stats& stats) const;
    void report_delays();
    void report_scopes();

    const Regions& regions_;
    const TypeUnloader& types_;
    const Threads& threads_;
    const Sink sink_;
    const Instant birth_ = Clock::now();
    std::atomic<bool> measures_processor_{false};
    std::atomic<std::size_t> eden_budget_{0};
    std::atomic<std::size_t> survivor_budget_{0};
    std::atomic<std::size_t> old_budget_{0};
    std::atomic<std::uint64_t> allocated_{0};
    std::atomic<std::uint64_t> young_collections_{0};
    std::atomic<std::uint64_t> old_collections_{0};
    std::atomic<std::uint64_t> next_id_{0};
    Durations pauses_;
    Durations checkpoints_;
    Durations stalls_;
    Durations pacing_;
    std::array<Durations, delay_sorts.size()> unreported_delays_;
    ScopeTally reported_scopes_;
};

inline std::size_t used_bytes(const HeapUse& use) {
    return use.eden.used + use.survivor.used + use.old.used;
}

} // namespace tenure::detail
