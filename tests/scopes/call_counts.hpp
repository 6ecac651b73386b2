#pragma once

#include <functional>
#include <optional>

namespace tenure::test {

/// What the calling thread did during a piece of work.
struct CallCounts {
    long locks = 0; ///< of mutexes, and of malloc
    long page_faults = 0;
    long sleeps = 0;
    /// 0 or 1, since only the first is counted. A signal ends in one too. None if the kernel
    /// cannot count them.
    std::optional<long> system_calls;
};

CallCounts count_calls_in(const std::function<void()>& work);

} // namespace tenure::test
