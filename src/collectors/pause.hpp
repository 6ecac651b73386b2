#pragma once

#include "collectors/garbage_collector.hpp"
#include "tracing/conservative.hpp"

namespace tenure::detail {

/// A scope in which all threads are stopped. Its events are published once they run again.
class Pause {
public:
    explicit Pause(GarbageCollector& collector);
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

    /// Records what was done since the pause began, or since the previous call.
    Event& record(std::uint64_t id, std::string_view name, std::string_view cause);

    /// The time since then.
    [[nodiscard]] Duration elapsed() const { return Clock::now() - part_start_; }

private:
    GarbageCollector& collector_;
    const Instant start_ = Clock::now();
    Instant part_start_ = start_;
    std::size_t used_ = 0;
    std::array<Event, 6> events_;
    std::size_t event_count_ = 0;
};

/// In a pause: retires every thread's buffers, and gathers the words of their stacks.
void prepare_threads(GarbageCollector& collector, StackWords& stacks);

} // namespace tenure::detail
