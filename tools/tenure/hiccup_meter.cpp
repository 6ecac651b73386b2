#include "hiccup_meter.hpp"

#include <tenure/attach.hpp>

namespace tenure::cli {
namespace {

workloads::Delay oversleep() {
    constexpr std::chrono::milliseconds nap{1};
    const auto due = std::chrono::steady_clock::now() + nap;
    {
        // Leaving this scope waits for a pause to end, and spares each pause a signal.
        const Blocking blocking;
        std::this_thread::sleep_until(due);
    }
    return std::chrono::steady_clock::now() - due;
}

} // namespace

HiccupMeter::HiccupMeter(Heap& heap)
    : thread_{[this, &heap](const std::stop_token& stop) {
          const Attach attach{heap};
          do {
              hiccups_.push_back(oversleep());
          } while (!stop.stop_requested());
      }} {}

workloads::Percentiles HiccupMeter::finish() {
    thread_.request_stop();
    thread_.join();
    return workloads::percentiles_of(std::move(hiccups_));
}

} // namespace tenure::cli
