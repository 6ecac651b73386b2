#pragma once

#include "config/config.hpp"
#include "heap/thread_buffers.hpp"
#include "os/random.hpp"
#include "profile/sample_distances.hpp"

namespace tenure::detail {

/// Picks one thread's objects for the profiler. The thread's inline paths end at its next sample
/// point, so they need no code for that: the object that has the point takes the slow path.
class SamplePoints {
public:
    SamplePoints(ThreadBuffers& buffers, const Config& config)
        : buffers_{buffers}, interval_{config.heap_profile_interval},
          distances_{config.heap_profile_path.empty() ? 0 : os::random_word()} {}

    /// Returns `take()`, which is 0 or the memory for an object of `bytes`, and does not poll. That
    /// counts among the objects of `kind`, wherever it is.
    template <class Take>
    Address pass(BufferKind kind, std::size_t bytes, Take take, bool& is_sample) {
        const std::optional<std::size_t> known = buffers_.sample_distance(kind);
        const std::size_t distance = known ? *known : distances_.next(interval_);
        const Address taken = take();
        if (taken != 0) {
            is_sample = distance < bytes;
            buffers_.set_sample_distance(kind,
                                         is_sample ? distances_.next(interval_) : distance - bytes);
        }
        return taken;
    }

private:
    ThreadBuffers& buffers_;
    const std::size_t interval_;
    SampleDistances distances_;
};

} // namespace tenure::detail
