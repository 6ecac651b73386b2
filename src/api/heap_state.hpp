#pragma once

#include "api/heap_services.hpp"
#include "observe/observer.hpp"

#include <tenure/heap.hpp>

namespace tenure::detail {

/// What is behind a Heap: its collector, and those who hear its events.
class HeapState {
public:
    explicit HeapState(const Config& config);

    static GarbageCollector& collector_of(const Heap& heap) { return *heap.state_->collector_; }

    void set_listener(std::function<void(const Event&)> listener);

private:
    void publish(const Event& event);

    const Config config_; ///< for the observers, which outlast the collector
    std::mutex events_lock_;
    std::vector<std::unique_ptr<Observer>> observers_;
    std::function<void(const Event&)> listener_;
    std::unique_ptr<GarbageCollector> collector_;
    std::optional<HeapServices> services_;
};

} // namespace tenure::detail
