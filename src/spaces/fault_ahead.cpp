#include "spaces/fault_ahead.hpp"

#include "os/memory.hpp"
#include "os/placement.hpp"

#include <algorithm>
#include <bit>

namespace tenure::detail {
namespace {

/// Faulting ahead needs a spare core, and a heap that can grow by more than a few huge pages.
unsigned threads_for(const Config& config) {
    if (config.parallel_gc_threads == 1 || config.max_heap_bytes < 64 * mib ||
        config.always_pre_touch) {
        return 0;
    }
    return std::min((config.parallel_gc_threads + 2) / 3, 8U);
}

std::uint64_t bits_of_window(std::size_t first, std::size_t end) {
    return std::bit_cast<std::uint64_t>(
        FaultAhead::Window{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(end)});
}

} // namespace

FaultAhead::FaultAhead(const Config& config, std::size_t region_count)
    : thread_count_{threads_for(config)}, region_bytes_{config.region_bytes},
      region_count_{region_count}, min_heap_bytes_{config.min_heap_bytes} {}

// The lead is in proportion to the heap: shorter near its goal, and longer within -Xms. It is
// renewed when half of it is used up. If allocation has caught up, the window jumps ahead, away
// from the page being faulted.
void FaultAhead::note_growth(std::size_t region, std::size_t taken_bytes) {
    const std::size_t gap = std::max<std::size_t>(2, 2 * os::huge_page_bytes / region_bytes_);
    const std::size_t promised =
        std::min(4 * taken_bytes, minus_or_zero(min_heap_bytes_, taken_bytes));
    const std::size_t expected = std::clamp(minus_or_zero(expected_bytes_.load(), taken_bytes),
                                            taken_bytes / 16, taken_bytes / 2);
    const std::size_t lead =
        std::min(std::max(expected, promised), 128 * mib * thread_count_) / region_bytes_;
    if (lead < 2 * gap) {
        return;
    }
    std::uint64_t seen = due_;
    const auto due = std::bit_cast<Window>(seen);
    const bool on_track = due.first > region + gap / 2 && due.first <= region + 2 * lead;
    if (on_track && due.end >= region + lead / 2) {
        return;
    }
    const std::size_t first = on_track ? due.first : region + gap;
    // If another thread has changed the window, the next new region plans again.
    if (due_.compare_exchange_strong(
            seen, bits_of_window(first, std::min(region_count_, region + lead)))) {
        growing_processor = os::Placement::current_processor();
        wake();
    }
}

std::optional<FaultAhead::Window> FaultAhead::claim() {
    const std::size_t step = std::max<std::size_t>(1, os::huge_page_bytes / region_bytes_);
    for (std::uint64_t seen = due_;;) {
        const auto due = std::bit_cast<Window>(seen);
        if (due.first >= due.end) {
            return {};
        }
        const std::size_t end = std::min(region_count_, align_down(due.first, step) + step);
        if (due_.compare_exchange_weak(seen, bits_of_window(end, due.end))) {
            return Window{due.first, static_cast<std::uint32_t>(end)};
        }
    }
}

std::size_t FaultAhead::due_end() const {
    const auto due = std::bit_cast<Window>(due_.load());
    return due.first < due.end ? due.end : 0;
}

void FaultAhead::wake() {
    ++signal;
    os::wake_all(signal);
}

} // namespace tenure::detail
