#pragma once

#include "events/heap_event.hpp"

namespace tenure::detail {

/// Hears a heap's events: one at a time, from any thread, outside pauses.
class Observer {
public:
    virtual void on_event(const HeapEvent& event) = 0;
    virtual ~Observer() = default;
};

} // namespace tenure::detail
