#pragma once

#include <tenure/stats.hpp>

namespace tenure::detail {

/// Hears a heap's events: one at a time, from any thread, outside pauses.
class Observer {
public:
    virtual void on_event(const Event& event) = 0;
    virtual ~Observer() = default;
};

} // namespace tenure::detail
