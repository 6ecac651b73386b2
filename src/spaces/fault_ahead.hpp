#pragma once

#include "config/config.hpp"
#include "os/futex.hpp"

#include <optional>

namespace tenure::detail {

/// Plans which regions the Pager's threads fault in ahead of a growing heap. It takes no lock,
/// because allocating threads do the planning.
class FaultAhead {
public:
    /// The regions [first, end).
    struct alignas(std::uint64_t) Window {
        std::uint32_t first = 0;
        std::uint32_t end = 0;
    };

    FaultAhead(const Config& config, std::size_t region_count);

    /// How many threads fault memory in. With 0, nothing is ever due.
    [[nodiscard]] unsigned thread_count() const { return thread_count_; }

    /// The heap is not expected to grow much beyond this size for now.
    void stay_within(std::size_t bytes) { expected_bytes_ = bytes; }

    /// For a thread that has taken a region that was never touched.
    void note_growth(std::size_t region, std::size_t taken_bytes);

    /// Takes the next regions that are due. They end at a huge page's boundary: two threads that
    /// fault on one page would both clear it.
    [[nodiscard]] std::optional<Window> claim();

    /// The end of the regions that are due, or 0 if none is.
    [[nodiscard]] std::size_t due_end() const;

    /// Drops what is due.
    void cancel() { due_ = 0; }

    void wake();

    /// The futex that the Pager's threads sleep on. Bumped when regions need faulting in.
    os::FutexWord signal{0};
    /// The processor of the thread that last grew the heap, which the Pager keeps off.
    std::atomic<int> growing_processor{-1};

private:
    const unsigned thread_count_;
    const std::size_t region_bytes_;
    const std::size_t region_count_;
    const std::size_t min_heap_bytes_;
    std::atomic<std::size_t> expected_bytes_{SIZE_MAX};
    std::atomic<std::uint64_t> due_{0}; ///< the bits of a Window
};

} // namespace tenure::detail
