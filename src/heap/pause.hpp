#pragma once

#include "heap/heap_core.hpp"
#include "os/stopwatch.hpp"
#include "tracing/evacuator.hpp"

namespace tenure::detail {

/// A scope in which all threads are stopped. Its events are published once they run again.
class Pause {
public:
    explicit Pause(HeapCore& core, std::function<void()> after = {});
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

    /// Records what was done since the pause began, or since the previous call.
    Event& record(std::uint64_t id, std::string_view name, std::string_view cause,
                  Event::Generation generation);

    /// The same for a young collection.
    Event& record_young(std::uint64_t id, std::string_view name, std::string_view cause,
                        const EvacuationResult& result, unsigned tenuring_threshold);

    /// Ends a step of the event that is recorded next.
    void end_step(std::string_view name);

    /// The time since then.
    [[nodiscard]] Duration elapsed() const { return Clock::now() - part_start_.time; }

private:
    HeapCore& core_;
    std::function<void()> after_;
    const Instant start_ = Clock::now();
    Recorder::Mark part_start_;
    Duration time_to_stop_{};
    Stopwatch step_watch_;
    decltype(Event::steps) steps_{};
    std::size_t step_count_ = 0;
    std::array<Event, 6> events_;
    std::size_t event_count_ = 0;
};

/// In a pause: retires every thread's buffers, and gathers the words of their stacks.
void prepare_threads(HeapCore& core, StackWords& stacks);

} // namespace tenure::detail
