#pragma once

#include "collectors/background/old_forecast.hpp"
#include "collectors/generational/generational_collector.hpp"
#include "os/placement.hpp"
#include "tracing/card_refiner.hpp"
#include "tracing/old_marking.hpp"

namespace tenure::detail {

/// The base of the collectors that copy in pauses, and collect the old generation in cycles on a
/// thread of their own.
///
/// That thread works in steps. It holds `lock_` during each and ends it as soon as a pause wants
/// the lock, so concurrent work and pauses never overlap. A full pause ends the cycle.
class BackgroundCollector : public GenerationalCollector {
public:
    ~BackgroundCollector() override { stop_cycles(); }

    void stop_cycles() final;
    [[nodiscard]] bool is_condemned(Object object) const final;

protected:
    struct Setup {
        GenerationSizes::Policy sizes;
        unsigned threads = 1;
        bool refills_old = false; ///< whether promotion reuses the gaps that a sweep leaves
        std::string_view cycle_name;
    };

    /// A derived destructor calls stop_cycles() too, since a cycle uses its members.
    BackgroundCollector(HeapCore& heap, const Setup& setup);

    // For the background thread, which holds no lock.

    /// All of a cycle after its first pause. Returns false if a step did.
    virtual bool run_cycle() = 0;

    /// Called after want_chore(), also in the middle of a cycle.
    virtual void do_chore() {}

    /// Calls `job` under the lock until it returns true. Returns false if the cycle is over.
    bool steps(const std::function<bool()>& job);

    /// Reports `work` as a concurrent phase, at whose start a test can hold the cycle.
    bool phase(Phase point, std::string_view name, const std::function<bool()>& work);

    /// Calls `job` in a pause. Returns false if the cycle is over.
    bool pause_for(Phase point, std::string_view name, const std::function<void(Pause&)>& job);

    /// Traces from the cells too, so that little of that is left for the remark pause.
    bool trace_from_cells();

    /// Returns early if the cycle is over.
    void sleep_for(Duration duration);

    // For a caller that holds the lock.

    /// The occupancy at which a cycle starts.
    [[nodiscard]] virtual std::size_t cycle_threshold(const OldRoom& room) const = 0;

    /// Whether a cycle is due if the old generation grows by `more_bytes`.
    [[nodiscard]] bool wants_cycle(const Request& request, std::string_view cause,
                                   std::size_t more_bytes = 0) const;

    /// In a pause. Returns the cycle's id.
    std::uint64_t begin_cycle(std::string_view cause);

    /// In a pause: from here on, old objects are born in regions that the cycle leaves alone.
    void restart_old_spaces();

    YoungSample collect_young(Pause& pause, const EvacuationPlan& plan);
    [[nodiscard]] bool has_room_for_young(std::string_view cause) const;
    void resize_after_sweep();
    void plan_next() override;
    void on_pause() override;
    void before_full() override;
    void after_full(std::size_t dying_bytes, bool requested) final;
    void admit(const Request& request) final;
    [[nodiscard]] std::size_t capacity() const final;
    [[nodiscard]] bool cycle_runs() const { return cycles_begun_ != cycles_ended_; }
    [[nodiscard]] bool is_cycle_demanded() const { return cycle_demanded_; }

    /// Any thread may, also in a barrier.
    void want_chore();

    /// For the jobs of steps().
    const Interrupt interrupt_ = [this] { return lock_.is_wanted() || is_chore_due(); };

    WorkerPool background_workers_;
    OldMarking marking_;
    CardRefiner refiner_{memory, threads};
    OldForecast forecast_{Clock::now()};

private:
    void run_collection(Scope scope, std::string_view cause) final;
    void hold_collections(ForkPlan& plan) final;
    void abandon_cycle();
    void serve();
    void serve_chore();
    [[nodiscard]] bool is_chore_due() const { return chore_wanted_ && Clock::now() >= next_chore_; }
    void complete_cycle();
    void collect_concurrently(std::string_view cause);
    void signal();
    [[nodiscard]] std::size_t occupancy() const;
    [[nodiscard]] bool is_tight() const;

    const std::string_view cycle_name_;

    /// A cycle gets as much time as the chores do. Written by the background thread between jobs.
    Instant next_chore_;

    // Guarded by the lock.
    std::size_t threshold_ = 0;
    std::size_t settled_ = 0;
    std::size_t old_bytes_after_young_ = 0;
    bool next_is_full_ = false;
    bool cycle_demanded_ = false;
    Event cycle_;
    Recorder::Mark cycle_start_;
    os::Placement placement_;

    std::atomic<std::uint32_t> cycles_begun_{0};
    os::FutexWord cycles_ended_{0};
    std::atomic<bool> cycle_is_over_{false};
    std::atomic<bool> chore_wanted_{false};
    std::atomic<bool> ending_{false};
    os::FutexWord signal_{0};
    os::Thread thread_{"tenure-cycle", [this] { serve(); }};
};

} // namespace tenure::detail
