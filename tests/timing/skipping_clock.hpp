#pragma once

#include <tenure/heap.hpp>

#include <chrono>

namespace tenure::test {

/// Makes the process's monotonic clock jump ahead, so that a test decides how long things take.
/// Skips of an hour dwarf whatever the machine really spends. Make it before any heap that reads
/// it: when it ends, the clock goes back.
class SkippingClock {
public:
    SkippingClock() = default;
    ~SkippingClock();
    SkippingClock(const SkippingClock&) = delete;
    SkippingClock& operator=(const SkippingClock&) = delete;

    static void skip(std::chrono::hours time);
};

/// While it lives, each pause of `heap` takes an hour.
class SlowPauses {
public:
    explicit SlowPauses(const Heap& heap);
    ~SlowPauses();
    SlowPauses(const SlowPauses&) = delete;
    SlowPauses& operator=(const SlowPauses&) = delete;
};

} // namespace tenure::test
