#pragma once

#include "heap/heap_core.hpp"
#include "os/stopwatch.hpp"
#include "tracing/evacuator.hpp"

namespace tenure::detail {

/// A scope in which all threads are stopped. Its events are published once they run again.
class Pause {
public:
    /// One that does not read the stacks need not read the globals either.
    explicit Pause(HeapCore& core, bool reads_stacks = true);
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

    /// Records what was done since the pause began, or since the previous call.
    HeapEvent& record(std::uint64_t id, Activity activity, Cause cause,
                      Event::Generation generation);

    /// The same for a young collection.
    HeapEvent& record_young(std::uint64_t id, Activity activity, Cause cause,
                            const EvacuationResult& result, unsigned tenuring_threshold);

    /// Ends a step of the event that is recorded next.
    void end_step(Step step);

    /// The time since the pause began, or since the last record().
    [[nodiscard]] Duration elapsed() const { return Clock::now() - part_start_.time; }

private:
    HeapCore& core_;
    const Instant start_ = Clock::now();
    Recorder::Mark part_start_;
    Duration time_to_stop_{};
    Stopwatch step_watch_;
    StepTimes steps_;
    std::array<HeapEvent, 6> events_;
    std::size_t event_count_ = 0;
};

/// In a pause: retires every thread's buffers, and gathers the words of their stacks. Of
/// scanned native memory it gathers only what a young collection needs.
void prepare_threads(HeapCore& core, WorkerPool& workers, StackWords& stacks);

} // namespace tenure::detail
