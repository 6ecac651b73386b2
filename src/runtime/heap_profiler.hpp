#pragma once

#include "heap/heap_core.hpp"
#include "profile/profile_files.hpp"
#include "references/stripe_lock.hpp"

namespace tenure::detail {

/// The allocation profiler of a Heap.
///
/// It records each object that SamplePoints picks, and follows that with a weak cell.
class HeapProfiler {
public:
    /// Throws OptionError.
    explicit HeapProfiler(HeapCore& core);

    /// For a new object that has a sample point, outside the slow path. It may collect.
    void record(void* object, std::size_t bytes) noexcept;

    // The caller of these is not a running mutator.

    /// These two collect first, and throw std::system_error. An operator need not give a path.
    void write(const std::filesystem::path& path);
    std::string write_on_command(std::string_view path);

    void write_on_out_of_memory(Shortage shortage) noexcept;
    void write_at_end() noexcept;
    /// Does not collect, since the destructors and the listener may need what has ended by then.
    void write_at_exit() noexcept;

    void hold_for_fork(ForkPlan& plan);

private:
    struct Followed {
        Cell* cell;
        AllocationSites::Sample sample;
    };

    void forget_the_dead();
    AllocationProfile snapshot();
    AllocationProfile snapshot_after_collecting();

    HeapCore& core_;
    const std::size_t interval_;
    const Instant start_ = Clock::now();
    ProfileOutput output_;

    StripeLock lock_; ///< guards the rest
    AllocationSites sites_;
    std::vector<Followed> followed_;
    std::size_t forget_at_ = 0; ///< the size of `followed_` at which its dead are next looked for
};

} // namespace tenure::detail
