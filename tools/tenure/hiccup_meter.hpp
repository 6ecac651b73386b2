#pragma once

#include "workloads/delays.hpp"

#include <tenure/heap.hpp>

#include <thread>

namespace tenure::cli {

/// An attached thread that sleeps for a millisecond at a time and records how late it wakes. It
/// sees whatever would hold up an idle thread of the program: pauses, and the scheduler too.
class HiccupMeter {
public:
    explicit HiccupMeter(Heap& heap);

    /// Ends the thread. Call it once.
    workloads::Percentiles finish();

private:
    std::vector<workloads::Delay> hiccups_;
    std::jthread thread_;
};

} // namespace tenure::cli
