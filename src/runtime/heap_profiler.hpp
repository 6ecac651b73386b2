#pragma once

#include "heap/heap_core.hpp"
#include "profile/profile_files.hpp"
#include "profile/sample_distances.hpp"
#include "references/stripe_lock.hpp"

namespace tenure::detail {

/// The allocation profiler of a Heap.
///
/// A thread's inline paths end at its next sample point, so they need no code for it. The slow path
/// records the object that has the point, and follows it with a weak cell.
class HeapProfiler {
public:
    /// Throws OptionError.
    explicit HeapProfiler(HeapCore& core);

    // For the slow path of one allocation, with no poll between these two.

    /// How far off the next sample point among a thread's objects of `kind` is.
    std::size_t distance_for(HeapThread& thread, SampleDistances& distances, BufferKind kind) const;
    /// Moves on by an object of `bytes`, wherever that was put. Returns whether it is a sample.
    bool advance(HeapThread& thread, SampleDistances& distances, BufferKind kind,
                 std::size_t distance, std::size_t bytes) const;

    /// Outside that slow path, for the new object. It may collect.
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
