#pragma once

#include "events/activity.hpp"
#include "events/cause.hpp"
#include "events/steps.hpp"

#include <tenure/stats.hpp>

namespace tenure::detail {

/// An Event with the types that its texts were made from. The library decides by the types alone;
/// the texts are for printing, and for the program's listener.
struct HeapEvent : Event {
    HeapEvent() = default;
    HeapEvent(Kind of_kind, Activity what, Cause why) : activity{what}, reason{why} {
        kind = of_kind;
        name = text_of(what);
        cause = text_of(why);
    }

    void set_steps(const StepTimes& times) {
        static_assert(StepTimes::capacity == std::tuple_size_v<decltype(steps)>);
        step_times = times;
        steps = {};
        for (std::size_t index = 0; const StepTimes::Entry& entry : times.entries()) {
            steps[index++] = {text_of(entry.step), entry.duration};
        }
    }

    Activity activity = Activity::none;
    Cause reason = Cause::none;
    StepTimes step_times;
};

} // namespace tenure::detail
