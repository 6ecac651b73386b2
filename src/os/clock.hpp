#pragma once

#include <chrono>
#include <thread>

namespace tenure::detail {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Duration = std::chrono::nanoseconds;

inline double seconds(Duration duration) { return std::chrono::duration<double>{duration}.count(); }

inline Duration from_seconds(double value) {
    return std::chrono::duration_cast<Duration>(std::chrono::duration<double>{value});
}

namespace os {

struct ProcessorTimes {
    Duration user{}; ///< of the process
    Duration system{};
    Duration thread{}; ///< of the calling thread
    std::thread::id thread_id{};
};

ProcessorTimes processor_times();

} // namespace os
} // namespace tenure::detail
