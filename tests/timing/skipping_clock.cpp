#include "timing/skipping_clock.hpp"

#include "support/held_cycle.hpp"

#include <ctime>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenure::test {
namespace {

std::atomic<std::chrono::seconds::rep> skipped_seconds{0};

/// Set on the thread that runs the pauses. Others read the clock as often as they happen to.
thread_local const detail::Threads* slow_to_pause = nullptr;

/// The hour passes just before the first reading in a pause. The one before that starts the pause.
void skip_if_a_pause_has_begun() {
    thread_local bool was_paused = false;
    const bool is_paused = slow_to_pause != nullptr && slow_to_pause->is_stopping();
    if (is_paused && !was_paused) {
        SkippingClock::skip(std::chrono::hours{1});
    }
    was_paused = is_paused;
}

} // namespace

SkippingClock::~SkippingClock() { skipped_seconds = 0; }

void SkippingClock::skip(std::chrono::hours time) {
    skipped_seconds += std::chrono::seconds{time}.count();
}

SlowPauses::SlowPauses(const Heap& heap) { slow_to_pause = &internals(heap).threads; }

SlowPauses::~SlowPauses() { slow_to_pause = nullptr; }

} // namespace tenure::test

// It takes the place of the C library's, also for std::chrono::steady_clock.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's are reserved
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    using namespace tenure::test;
    const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    if (clock == CLOCK_MONOTONIC) {
        skip_if_a_pause_has_begun();
        time->tv_sec += skipped_seconds;
    }
    return result;
}
