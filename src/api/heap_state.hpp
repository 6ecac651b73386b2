#pragma once

#include "api/heap_services.hpp"
#include "observe/attach_listener.hpp"
#include "observe/observer.hpp"
#include "observe/perf_sampler.hpp"

#include <tenure/heap.hpp>

namespace tenure::detail {

/// What is behind a Heap: its collector, and those who hear its events.
class HeapState {
public:
    explicit HeapState(const Config& config);

    static GarbageCollector& collector_of(const Heap& heap) { return *heap.state_->collector_; }

    void set_listener(std::function<void(const Event&)> listener);

    /// With -XX:+StartAttachListener. `heap` is whole from the first call until the second.
    void start_taking_commands(Heap& heap);
    void stop_taking_commands() { attach_listener_.reset(); }

private:
    void publish(const Event& event);

    const Config config_; ///< for the observers, which outlast the collector
    std::mutex events_lock_;
    std::vector<std::unique_ptr<Observer>> observers_;
    std::function<void(const Event&)> listener_;
    std::unique_ptr<GarbageCollector> collector_;
    std::optional<HeapServices> services_;
    std::unique_ptr<PerfSampler> perf_sampler_;
    std::unique_ptr<AttachListener> attach_listener_;
};

} // namespace tenure::detail
